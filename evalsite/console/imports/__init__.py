"""Uploading judgments from elsewhere, and their results."""
