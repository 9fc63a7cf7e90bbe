"""Compiled functions on arrays. Their callers check the input and allocate."""
