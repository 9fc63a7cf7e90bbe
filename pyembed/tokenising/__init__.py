"""The rules by which a text becomes words."""
