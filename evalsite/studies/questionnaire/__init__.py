"""The optional questions and the comment box that end a worker's first assignment."""
