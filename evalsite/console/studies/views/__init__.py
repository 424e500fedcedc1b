"""The views of an opened study or game."""
