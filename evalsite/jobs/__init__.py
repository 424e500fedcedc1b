"""Slow work as jobs. The job table is the truth; Celery's messages only wake workers."""
