"""Talking to the process that opened the project."""

import io
import pickle
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from refstudy.backend.wording import in_python


class Caller(io.TextIOBase):
    """Stands in for standard output and error, and carries warnings and results too."""

    encoding = "utf-8"
    connection: "Connection[Any, Any]"
    shows_bars = False
    _sending = threading.RLock()

    def send(self, kind: str, value: object) -> None:
        message = pickle.dumps((kind, value))
        # A caller that was interrupted has hung up, and the work must still be put away in good order.
        with self._sending, suppress(OSError):
            self.connection.send_bytes(message)

    def write(self, text: str) -> int:
        self.send("text", str.__str__(text))
        return len(text)

    def isatty(self) -> bool:
        return self.shows_bars


CALLER = Caller()


def say(text: str) -> None:
    """Show what a command would print."""
    CALLER.write(f"{in_python(text)}\n")


def warn(text: str) -> None:
    CALLER.send("warning", in_python(text))
