"""Count matrices, their weightings, and frequent phrases."""
