"""Turns the simulation into ordinary keyframes, and back."""
