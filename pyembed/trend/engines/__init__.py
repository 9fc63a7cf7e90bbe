"""The ways to score words in cells. Each says how its scores vary, and knows no contrast."""
