"""The algorithms that can be stepped through, listed in `table`, and the parts they share."""
