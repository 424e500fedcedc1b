import time

from channels.layers import InMemoryChannelLayer


class MemoryLayer(InMemoryChannelLayer):
    """Channels' own layer looks through every channel for old messages before each receive."""

    cleaned = 0.0

    def _clean_expired(self) -> None:
        if time.monotonic() > self.cleaned + 5:
            self.cleaned = time.monotonic()
            super()._clean_expired()  # type: ignore[misc]
