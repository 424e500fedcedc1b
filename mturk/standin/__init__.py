"""A local server that speaks MTurk's wire protocol, and has a small marketplace."""
