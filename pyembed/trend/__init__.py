"""From scores to estimates: their variance, contrasts, checks and tables."""
