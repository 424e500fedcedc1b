"""Extending an opened study by a further wave, which is frozen in its turn."""
