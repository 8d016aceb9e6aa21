"""Counts, CSV and progress bars, as people see them."""
