"""Plans, the runner that executes them, and the queries built on both."""
