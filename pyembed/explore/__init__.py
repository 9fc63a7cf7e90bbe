"""Looking at an embedding: documents, maps and the Embedding Projector."""
