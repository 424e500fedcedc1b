"""The views of experiments."""
