"""Backing up, restoring, and guarding an upgrade."""
