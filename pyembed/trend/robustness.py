"""For pickles from version 0.2."""

from pyembed.results.robustness import Robustness as Robustness
