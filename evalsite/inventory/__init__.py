"""Listing, renaming, archiving and deleting what a home holds. Each sort of thing is an `item.Item`."""
