"""One writer a format: a dataset's records in, files out."""
