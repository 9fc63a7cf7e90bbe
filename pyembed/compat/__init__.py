"""Other packages' interfaces, on pyembed's core."""
