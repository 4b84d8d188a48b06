"""Plans, and the one runner that executes them on tables."""
