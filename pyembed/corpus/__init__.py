"""The `Corpus`: making one from texts or tables, its store, and finding words in it."""
