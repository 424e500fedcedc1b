"""Listeners that pick the described object among a picture's annotated ones. No Django."""
