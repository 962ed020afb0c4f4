"""Two ways to move a state on in time, over the same equations of motion."""
