"""From judgments that were collected elsewhere to the tables and figures that a study has."""
