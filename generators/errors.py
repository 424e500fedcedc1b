from analysis.messages import UserError


class GeneratorError(UserError, ValueError):
    """A setting or an input of a generator that the user can put right."""
