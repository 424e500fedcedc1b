"""Serving the site: the web processes, their handlers and logs, and what runs beside them."""
