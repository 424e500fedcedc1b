"""Further Python processes that answer requests for `serve`."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

import django
from django.conf import settings

from evalsite.server.logs import log_uncaught

Result = TypeVar("Result")

STOP_SECONDS = 8
THREADS = {"pictures": 6, "workers": 10, "transfers": 8}
# One each for answers, the game and the health check, and two for the console.
OTHER_CONNECTIONS = 5


def threads(pool: str, processes: int | None = None) -> int:
    """Each keeps a database connection, so several processes share them out."""
    return max(3, THREADS[pool] // (processes or settings.WEB_PROCESSES))


def most_connections(processes: int) -> int:
    return processes * (sum(threads(pool, processes) for pool in THREADS) + OTHER_CONNECTIONS)


def chosen_settings() -> dict[str, Any]:
    """Those that depend on where the site listens, which a new process cannot know."""
    return {name: getattr(settings, name) for name in ("ALLOWED_HOSTS", "CSRF_TRUSTED_ORIGINS")}


def set_up_child(chosen: dict[str, Any]) -> None:
    # Ctrl+C reaches every process, and the parent decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(10_000)
    django.setup()
    log_uncaught()
    for name, value in chosen.items():
        setattr(settings, name, value)


def _end_with_parent() -> None:
    """Even after kill -9, or the port would stay taken."""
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
        return ProcessPoolExecutor(self.count, context, set_up_child, (chosen_settings(),))


def keep_running(count: int, target: Callable[..., None], *arguments: Any) -> None:
    """Run it in that many processes, and replace any that dies, until Ctrl+C or SIGTERM."""

    def start() -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(target=target, args=arguments)
        process.start()
        return process

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    children: list[BaseProcess] = []
    try:
        while True:
            while len(children) < count:
                children.append(start())
            wait([child.sentinel for child in children])
            # One that cannot start must not spin.
            time.sleep(0.5)
            for child in [each for each in children if not each.is_alive()]:
                logging.getLogger(__name__).warning(
                    "A web process ended (%s); starting another", child.exitcode
                )
                children.remove(child)
    finally:
        _stop(children)


def _stop(children: list[BaseProcess]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        child.terminate()
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
        child.kill()
