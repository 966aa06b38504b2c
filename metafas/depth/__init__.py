"""From a crop to its depth label."""
