"""What studies and games share: their interface, lookup, lifecycle, tokens, pictures and page frame."""
