"""Preprocessing, and its replay on new data."""
