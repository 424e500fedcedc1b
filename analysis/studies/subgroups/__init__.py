"""Breaking the main measure down by a column that says something of each target."""
