"""Scores and statistics: plain data in, data frames out. No Django, no torch."""

__version__ = "0.3.0"
