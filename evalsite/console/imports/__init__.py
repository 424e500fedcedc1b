"""Uploading judgments that were collected elsewhere."""
