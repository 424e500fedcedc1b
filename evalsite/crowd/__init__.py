"""What studies and games share: tokens, consent, pictures, the page frame and the keys of a design."""
