"""Signing in, roles and the People page."""
