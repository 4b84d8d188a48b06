"""One class for each tool, and one for each kind of drag."""
