"""The views of datasets and their systems."""
