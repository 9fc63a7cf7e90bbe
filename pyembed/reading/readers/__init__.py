"""A small reader for each kind of file. Each yields documents, and keeps their variables."""
