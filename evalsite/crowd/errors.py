class Refusal(Exception):
    """A worker's request that cannot be met: a code for programs and a sentence for people."""

    def __init__(self, code: str, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


def invalid(message: str) -> Refusal:
    return Refusal("invalid", message, 400)
