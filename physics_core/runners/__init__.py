"""A run from start to end, and the choice of stepper."""
