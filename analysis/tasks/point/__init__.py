"""The analysis of `point`, in which a worker clicks what is described."""
