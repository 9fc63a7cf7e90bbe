"""Data for examples."""
