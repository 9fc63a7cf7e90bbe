"""For pickles from version 0.2."""

from pyembed.results.trend import Trend as Trend
