"""Figures of words, counts and networks, and what all figures share."""

MOST_NAMED_LINES = 20  # in one figure
