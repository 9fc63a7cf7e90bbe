"""Least squares with fixed effects and clustered errors, for every regression of the package."""
