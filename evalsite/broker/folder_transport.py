"""Kombu's transport for a folder, made to outlive the empty files that a full disk or a kill leaves."""

from contextlib import suppress
from typing import Any

from kombu.transport import filesystem, virtual


class Channel(filesystem.Channel):
    # Bindings stay in memory. Nothing is broadcast, and an empty file of them would stop every later worker.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """Each try removes one file, and raises `Empty` when none is left."""
        while True:
            with suppress(ValueError):
                return super()._get(queue)  # type: ignore[no-untyped-call]


class Transport(filesystem.Transport):
    Channel = Channel
