"""The calls that make a trend, and the classes that users get back."""
