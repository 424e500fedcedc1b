"""The three ways in which a call to a service fails. No message ever holds a credential."""


class ServiceError(Exception):
    pass


class Refused(ServiceError):
    """The service understood, said no, and did nothing."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Busy(ServiceError):
    """Certainly not done, and worth trying later: throttled, or no connection was made."""


class Uncertain(ServiceError):
    """It may or may not have been done: a timeout, a lost reply or a server error."""
