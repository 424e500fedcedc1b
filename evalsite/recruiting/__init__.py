"""Postings on crowd services, review of the work, and payment."""
