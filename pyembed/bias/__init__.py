"""Measures of association between word lists, and tests of them."""
