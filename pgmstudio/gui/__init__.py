"""The window. It computes no probability."""
