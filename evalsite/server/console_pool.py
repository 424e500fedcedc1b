"""Answering requests in other processes.

Python runs one thread at a time. While a thread computes a report, a worker's answer waits for its turn
after every query, and takes many times as long. In a process of its own the report cannot do that.
"""

import sys
from functools import cache
from io import BytesIO
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application

from evalsite.server.process_pool import ChildProcesses

Reply = tuple[str, list[tuple[str, str]], bytes]


class ConsolePool:
    """A WSGI application that hands each whole request to one of a few copies of the site."""

    def __init__(self, processes: int) -> None:
        self.processes = ChildProcesses(processes)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        plain = {key: value for key, value in environ.items() if isinstance(value, str)}
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        status, headers, content = self.processes.run(_respond, plain, body)
        start_response(status, headers)
        return [content]


@cache
def _site() -> Any:
    return get_wsgi_application()


def _respond(environ: WSGIEnvironment, body: bytes) -> Reply:
    started = []
    streams = {"wsgi.input": BytesIO(body), "wsgi.errors": sys.stderr}
    response = _site()(environ | streams, lambda status, headers: started.append((status, headers)))
    try:
        return (*started[0], b"".join(response))
    finally:
        response.close()
