"""From a game's rounds to its result tables and figures, with no database."""
