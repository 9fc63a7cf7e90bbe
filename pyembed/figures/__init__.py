"""Figures of words, counts and networks, and what all figures share."""
