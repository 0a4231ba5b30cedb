"""Scoring trackers on annotated clips: data sets, peers, scenarios, metrics and reports."""
