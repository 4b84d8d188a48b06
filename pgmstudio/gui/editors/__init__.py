"""Editors for a node's name, states and table."""
