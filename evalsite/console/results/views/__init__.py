"""The views of results, stimuli, attributes and the write-up."""
