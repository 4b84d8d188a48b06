"""The junction tree, which answers exact queries by default."""
