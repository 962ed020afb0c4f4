"""The laws of force, applied to a model."""
