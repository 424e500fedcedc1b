"""Datasets and systems: uploading and browsing."""
