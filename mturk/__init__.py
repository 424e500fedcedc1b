"""A client for the MTurk API, and a local stand-in for it."""
