"""Further Python processes that answer requests for `serve`."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import django
from django.conf import settings

from evalsite.server.logs import log_uncaught

Result = TypeVar("Result")

THREADS = {"pictures": 6, "workers": 10, "transfers": 8}
# One each for answers, the game and the health check, and two for the console.
OTHER_CONNECTIONS = 5


def threads(pool: str, processes: int | None = None) -> int:
    """Give a pool's size in one process. Each thread keeps a connection, so processes share them out."""
    return max(3, THREADS[pool] // (processes or settings.WEB_PROCESSES))


def most_connections(processes: int) -> int:
    return processes * (sum(threads(pool, processes) for pool in THREADS) + OTHER_CONNECTIONS)


def chosen_settings() -> dict[str, Any]:
    """Give the settings that depend on where the site listens, which a new process cannot know."""
    return {name: getattr(settings, name) for name in ("ALLOWED_HOSTS", "CSRF_TRUSTED_ORIGINS")}


def set_up_child(chosen: dict[str, Any]) -> None:
    """Make a new process ready to run the site's code."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(10_000)
    django.setup()
    log_uncaught()
    for name, value in chosen.items():
        setattr(settings, name, value)


def _end_with_parent() -> None:
    """End this process when its parent ends, even by kill -9, or the port would stay taken."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


class ChildProcesses:
    """Processes that run functions for this one. They start when first needed, and again if one dies."""

    def __init__(self, count: int) -> None:
        self.count, self.lock = count, threading.Lock()
        self.pool: ProcessPoolExecutor | None = None

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        with self.lock:
            self.pool = self.pool or self._new_pool()
            try:
                reply = self.pool.submit(function, *arguments)
            except BrokenProcessPool:
                self.pool = self._new_pool()
                reply = self.pool.submit(function, *arguments)
        return reply.result()

    def _new_pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self.count, context, _set_up_helper, (chosen_settings(),))


def _set_up_helper(chosen: dict[str, Any]) -> None:
    # Ctrl+C reaches every process, and the parent decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    set_up_child(chosen)
