"""Who did what to money, exclusions and access, and when."""
