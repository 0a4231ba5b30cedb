"""Confidence, track state, motion prediction and re-detection, for any tracker."""
