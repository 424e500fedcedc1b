"""Experiments: a file that names models, systems, tables and figures, and the jobs that make them."""
