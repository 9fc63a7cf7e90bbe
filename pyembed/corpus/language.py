"""For corpora that were pickled when `Rules` lay here."""

from pyembed.tokenising.language import Rules as Rules
