"""A client for the Prolific API, and a local stand-in for it."""
