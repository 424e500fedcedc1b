"""Intervals, paired tests and agreement. Tests are two-sided, and what is undefined is NaN."""
