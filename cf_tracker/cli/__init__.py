"""The `cf-tracker` command. NumPy, OpenCV and Numba load only once a subcommand runs."""

from cf_tracker.cli.entry import main

__all__ = ["main"]
