"""Making a study or a game, up to its opening."""
