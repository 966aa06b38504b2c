"""A user's project: starting and updating it, and the commands that work on it."""
