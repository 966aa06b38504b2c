"""From the index to a benchmark: which files are for training, validation and testing."""
