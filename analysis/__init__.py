"""Scores and statistics: plain data in, data frames out. No Django, no torch."""
