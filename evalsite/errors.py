class InputError(Exception):
    """Something that the user can put right. The message is shown as it is, without a traceback."""
