"""Questions that look inside a trend's cells. Each is a weighted sum of the rows of its ledger."""
