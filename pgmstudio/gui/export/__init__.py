"""Pictures, tables and runs as files."""
