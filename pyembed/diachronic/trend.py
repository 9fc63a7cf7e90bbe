"""For pickles from version 0.1."""

from pyembed.results.trend import Trend as Trend
