"""From a picture or video to a face crop and its landmarks."""
