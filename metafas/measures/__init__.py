"""From scores to error rates, thresholds and intervals, with NumPy alone."""
