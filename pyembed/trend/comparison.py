"""For pickles from version 0.2."""

from pyembed.results.comparison import Comparison as Comparison
