"""Finds where shapes touch."""
