"""The ReferIt game: one player describes an object, and another clicks on it."""
