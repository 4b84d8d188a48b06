"""Sentences, formulas and arithmetic, as plain data for any renderer."""
