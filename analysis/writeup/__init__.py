"""A draft methods paragraph and a datasheet, from stored facts alone."""
