"""Trainers, and the compiled kernels they run on."""
