"""Word vectors: look-up, neighbours and files."""
