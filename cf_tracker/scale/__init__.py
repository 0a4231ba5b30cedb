"""Estimators of the target's size."""
