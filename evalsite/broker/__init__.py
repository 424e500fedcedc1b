"""Celery and its transports."""
