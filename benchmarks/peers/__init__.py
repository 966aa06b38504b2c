"""The same work as a competent user would write it, with the standard tools."""
