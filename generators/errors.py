class GeneratorError(ValueError):
    """Something that the user can put right, in a message fit to show."""
