"""The test procedure, and the baselines."""
