"""Results broken down by a column."""
