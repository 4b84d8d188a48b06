"""Traces: the engine's plans, run step by step with every result kept."""
