"""Text as people type or paste it, in place of a file."""
