"""The analysis of `compare`, in which a worker chooses between two systems' descriptions."""
