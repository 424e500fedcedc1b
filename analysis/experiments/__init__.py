"""An experiment's tables, write-up and folder, from plain data."""
