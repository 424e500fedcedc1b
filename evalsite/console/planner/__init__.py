"""The planner, which says how large a study must be."""
