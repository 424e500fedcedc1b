"""Results down to their stimuli, exports and the write-up."""
