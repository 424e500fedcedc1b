class InputError(Exception):
    """Something that the user can put right. The message is shown as it is, without a traceback."""


class OutdatedError(Exception):
    """The results that a link leads to are no longer kept, and the data have changed since."""
