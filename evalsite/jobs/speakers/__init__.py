"""The speakers that `generate` can run: their interface, their registry, and a module for each family."""
