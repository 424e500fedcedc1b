"""Keeping withdrawals true outside the live database: in the home's files, and after a restore."""
