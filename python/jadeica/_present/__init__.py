"""Figures, the report and the folder of results."""
