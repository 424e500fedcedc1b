"""A dataset that needs no download, and studies on it."""
