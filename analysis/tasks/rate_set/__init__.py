"""The analysis of `rate-set`, in which a worker judges a set of descriptions and its diversity."""
