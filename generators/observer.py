"""How long work tells its caller what it is doing."""


class Observer:
    """Hears nothing; subclass it. Either method may raise, which stops the work and leaves it resumable."""

    def progress(self, stage: str, done: int, total: int) -> None:
        """Called after every batch, so it must be cheap."""

    def log(self, line: str) -> None:
        """Something worth keeping, such as an epoch's result."""
