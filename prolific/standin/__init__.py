"""A local server that plays Prolific: its API and its marketplace."""
