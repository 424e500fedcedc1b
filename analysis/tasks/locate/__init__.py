"""The analysis of `locate`, in which a worker draws a box around what is described."""
