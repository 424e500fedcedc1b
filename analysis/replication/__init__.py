"""Two studies of the same stimuli side by side, and whether they agree."""
