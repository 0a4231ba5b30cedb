"""Frame-to-frame localisation: features, a solver and a scale estimator put together."""
