"""Rows, and the direct solve over them."""
