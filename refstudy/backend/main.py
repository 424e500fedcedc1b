"""Answering a project's calls, one at a time and on the main thread, as a command would run."""

import atexit
import gc
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from refstudy.process import Request


def main(descriptor: int) -> None:
    """Work until the caller interrupts, hangs up or dies."""
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGINT, _interrupt)
        os.set_inheritable(descriptor, False)
        os.dup2(2, 1)
        # A notebook keeps every state of a progress bar that it is sent.
        os.environ.setdefault("TQDM_MININTERVAL", "1")
        gc.set_threshold(10_000)
        atexit.register(gc.freeze)
        _answer(Connection(descriptor))
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _interrupt(*_: object) -> None:
    """Stop the work, and the processes that it started. A repeat must not cut its tidying short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.killpg(os.getpid(), signal.SIGINT)
    raise KeyboardInterrupt


def _listen(connection: "Connection[Any, Any]", requests: SimpleQueue[Request | None]) -> None:
    try:
        with suppress(EOFError, OSError):
            while True:
                requests.put(connection.recv())
    finally:
        requests.put(None)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _answer(connection: "Connection[Any, Any]") -> None:
    requests, given = SimpleQueue[Request | None](), dict[str, str]()
    threading.Thread(target=_listen, args=[connection, requests], daemon=True).start()
    # These take a while to load, and an interruption is expected by now.
    from analysis.messages import UserError
    from refstudy.backend import home
    from refstudy.backend.caller import CALLER
    from refstudy.backend.wording import in_python

    CALLER.connection = connection
    sys.stdout = sys.stderr = CALLER
    while request := requests.get():
        for name in given.keys() - request.environment.keys():
            os.environ.pop(name, None)
        os.environ.update(given := request.environment)
        CALLER.shows_bars = request.shows_bars
        try:
            os.chdir(request.folder)
            CALLER.send("result", home.run(request.function, request.arguments))
        except UserError as error:
            CALLER.send("error", in_python(error))
        except Exception as error:
            trace = traceback.format_exc()
            CALLER.send("error", f"{type(error).__name__}: {error}\n\nIn Refstudy's own process:\n{trace}")
