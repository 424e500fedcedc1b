from analysis.messages import UserError


class InputError(UserError):
    """Something that the user gave to the site, or asked of it, and can put right."""


class OutdatedError(Exception):
    """The results that a link leads to are no longer kept, and the data have changed since."""
