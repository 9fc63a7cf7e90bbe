"""For pickles from version 0.1."""

from pyembed.results.comparison import Comparison as Comparison
