"""Model listeners: their interface and registry, and the work that is done with any of them."""
