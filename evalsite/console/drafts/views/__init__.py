"""The views of a study or a game before it opens."""
