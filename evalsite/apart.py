"""Answering requests in other processes.

Python runs one thread at a time. While a thread computes a report, a worker's answer waits for its turn
after every query, and takes many times as long. In a process of its own the report cannot do that.
"""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cached_property
from io import BytesIO
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application

Reply = tuple[str, list[tuple[str, str]], bytes]

_site: Any = None


class SiteApart:
    """A WSGI application that hands each whole request to one of a few copies of the site."""

    def __init__(self, processes: int) -> None:
        self.processes = processes

    @cached_property
    def pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self.processes, context, _start, (settings.ALLOWED_HOSTS,))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        plain = {key: value for key, value in environ.items() if isinstance(value, str)}
        # One byte over the limit is enough for Django to refuse the request.
        body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        try:
            reply = self.pool.submit(_respond, plain, body)
        except BrokenProcessPool:
            vars(self).pop("pool", None)
            reply = self.pool.submit(_respond, plain, body)
        status, headers, content = reply.result()
        start_response(status, headers)
        return [content]


def _start(allowed_hosts: list[str]) -> None:
    global _site
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    _site = get_wsgi_application()
    settings.ALLOWED_HOSTS = allowed_hosts


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _respond(environ: WSGIEnvironment, body: bytes) -> Reply:
    started = []
    streams = {"wsgi.input": BytesIO(body), "wsgi.errors": sys.stderr}
    response = _site(environ | streams, lambda status, headers: started.append((status, headers)))
    try:
        return (*started[0], b"".join(response))
    finally:
        response.close()
