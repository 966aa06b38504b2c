"""One simulator of screens, prints and cameras, for the demo and for the starter's data."""
