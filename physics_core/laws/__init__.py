"""The physics, each law written once over tuples of components."""
