"""An installation's home folder, variables and optional extras."""
