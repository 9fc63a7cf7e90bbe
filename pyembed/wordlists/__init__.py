"""Word lists: their files, and what their patterns stand for."""
