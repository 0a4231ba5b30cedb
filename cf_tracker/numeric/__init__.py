"""Compiled arithmetic that knows nothing of tracking."""
