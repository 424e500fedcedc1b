"""Decoding, turning and reducing pictures, and removing their metadata."""
