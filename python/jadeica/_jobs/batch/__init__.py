"""Many data sets in one call."""
