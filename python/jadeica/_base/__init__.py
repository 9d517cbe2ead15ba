"""Errors, checks of arguments, and what all results have in common."""
