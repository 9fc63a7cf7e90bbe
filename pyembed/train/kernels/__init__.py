"""Compiled free functions on arrays. They check no bounds: their callers in `train` do."""
