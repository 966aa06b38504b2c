"""From a dataset's file names to the index: a reader for each dataset."""
