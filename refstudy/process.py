"""The process that does a project's work.

Django's settings, logging and time zone belong to a whole process, and its database refuses an event loop's
thread. So each open home has a process of its own, which runs `refstudy.backend`, and only plain data
come back. Nothing here imports the site.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from refstudy.errors import Error, warn
from refstudy.homes import is_setting
from refstudy.shadowing import ROOT

START = (
    "import sys; sys.argv[1] in sys.path or sys.path.insert(0, sys.argv[1]); "
    "from refstudy.backend.main import main; main(int(sys.argv[2]))"
)
SECONDS_TO_STOP = 60


class Request(NamedTuple):
    function: str
    """MODULE.NAME, within `refstudy.backend`."""
    arguments: dict[str, Any]
    folder: Path
    """The caller's current folder, which relative paths start from."""
    environment: dict[str, str]
    shows_bars: bool


class Process:
    """Runs one call at a time. It starts when it is needed, and again after an interruption or a crash."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self.settings, self._lock = settings, threading.Lock()
        self._child: _Child | None = None

    def call(self, function: str, arguments: Mapping[str, Any]) -> Any:
        """Run a function of the backend. `arguments` may be a method's `locals()`, without regard to self."""
        given = {name: value for name, value in arguments.items() if name != "self"}
        # Keys and tokens are read afresh, since a notebook may set them after it has opened its home.
        variables = {name: value for name, value in os.environ.items() if not is_setting(name)}
        shows_bars = _in_notebook() or bool(sys.stderr and sys.stderr.isatty())
        request = Request(function, given, Path.cwd(), variables | dict(self.settings), shows_bars)
        with self._lock:
            if not (self._child and self._child.is_usable):
                self._child = _Child(request.environment)
            outcome, value, warnings = self._child.ask(request)
        for each in warnings:
            warn(each)
        if outcome == "error":
            raise Error(value)
        return value

    def stop(self) -> None:
        if self._child:
            self._child.stop()


class _Child:
    def __init__(self, environment: Mapping[str, str]) -> None:
        if sys.platform == "win32":
            raise Error("Refstudy opens a home on Linux, on macOS, and on Windows only through WSL.")
        self.connection, theirs = Pipe()
        with theirs:
            # In a session of its own it hears of Ctrl+C once, from `stop`, and only while it works for us.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", START, str(ROOT), str(theirs.fileno())],
                env=environment,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.owner = os.getpid()
        self.stop = weakref.finalize(self, _stop, self.process, self.connection, self.owner)

    @property
    def is_usable(self) -> bool:
        """A fork of the caller must start its own, or the two would take each other's replies."""
        return self.owner == os.getpid() and self.stop.alive and self.process.poll() is None

    def ask(self, request: Request) -> tuple[str, Any, list[str]]:
        """Show what the work says until it ends. Give "result" or "error", its value, and the warnings."""
        warnings: list[str] = []
        try:
            self.connection.send(request)
            while (reply := self.connection.recv())[0] not in ("result", "error"):
                (warnings.append if reply[0] == "warning" else _show)(reply[1])
        except (EOFError, OSError):
            if not self.stop.alive:
                raise Error("The project was closed while it worked. The same call resumes a job.") from None
            self.stop()
            code = self.process.returncode
            cause = "It was killed, perhaps for want of memory. " * (code == -signal.SIGKILL)
            raise Error(
                f"Refstudy's process ended (code {code}). {cause}The same call resumes a job."
            ) from None
        except BaseException:
            self.stop()
            raise
        return reply[0], reply[1], warnings


def _stop(process: subprocess.Popen[bytes], connection: "Connection[Any, Any]", owner: int) -> None:
    """Interrupt the work as Ctrl+C does a command's, and wait. A second interruption does not wait."""
    if owner != os.getpid():
        return
    try:
        # The work is interrupted when we hang up. Closing would not do, as a fork may share the socket.
        with connection, suppress(OSError), socket.socket(fileno=os.dup(connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_STOP)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules


def _show(text: str) -> None:
    """A script's standard output is left to the script. A notebook would paint standard error red."""
    print(text, end="", file=sys.stdout if _in_notebook() else sys.stderr, flush=True)
