"""Correlation-filter solvers."""
