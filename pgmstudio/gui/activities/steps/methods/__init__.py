"""One module for each algorithm that can be stepped through."""
