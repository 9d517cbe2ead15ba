"""Data with their labels, and the checked form in which they reach the core."""
