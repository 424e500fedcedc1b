"""Refstudy's Django project."""
