"""Studies over time: periods, resampling and the Trend."""
