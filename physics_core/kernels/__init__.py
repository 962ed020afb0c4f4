"""The primitives that differ by backend."""
