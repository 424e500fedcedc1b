"""A loopback server that plays a crowd service, for rehearsals and tests. It keeps everything in memory."""

import enum
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    method: str
    path: str
    query: dict[str, str]
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes


class Response(NamedTuple):
    status: int
    body: bytes
    headers: Mapping[str, str] = {"Content-Type": "application/json"}


class Fault(enum.Enum):
    THROTTLE = "throttle"
    ERROR_BEFORE = "a server error, with nothing done"
    ERROR_AFTER = "a server error, with the work done"
    LOST_REPLY = "the work is done, and the connection dropped"


class Payment(NamedTuple):
    worker: str
    kind: str
    """`reward` or `bonus`."""
    amount: Decimal
    fee: Decimal


class StandIn(ABC):
    """Serves while it is entered as a context. Requests are handled one at a time, under `lock`."""

    def __init__(self, port: int = 0, balance: Decimal = Decimal("10000.00")) -> None:
        self.balance = balance
        self.payments: list[Payment] = []
        self.clock: Callable[[], float] = time.time
        self.faults: Callable[[str], Fault | None] = lambda operation: None
        """Asked before each API call, never before a page."""
        self.lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        """Both the API's endpoint and the marketplace's front page."""

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @abstractmethod
    def operation_of(self, request: Request) -> str | None:
        """The name of the API call, or None for a page."""

    @abstractmethod
    def respond(self, request: Request) -> Response: ...

    @abstractmethod
    def failure(self, fault: Fault) -> Response:
        """The service's own reply when it throttles, or has an internal error."""

    @abstractmethod
    def places(self) -> list[int]:
        """The places of each HIT or study that exists, drafts too."""

    @abstractmethod
    def accept(self, worker: str) -> str | None:
        """Take a free place as this worker. Returns the address of the task, or None if there is none."""

    @abstractmethod
    def submit(self, worker: str, url: str, fields: Mapping[str, str]) -> None:
        """Hand in the worker's task, as their browser would by sending `fields` to `url`."""

    @abstractmethod
    def give_back(self, worker: str) -> None:
        """Return the worker's task unfinished."""

    def _serve(self, request: Request) -> Response | None:
        with self.lock:
            operation = self.operation_of(request)
            fault = self.faults(operation) if operation else None
            if fault in (Fault.THROTTLE, Fault.ERROR_BEFORE):
                return self.failure(fault)
            response = self.respond(request)
            return response if fault is None else None if fault is Fault.LOST_REPLY else self.failure(fault)


def _handler_for(standin: StandIn) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            parts, headers = urlsplit(self.path), {name.lower(): text for name, text in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length") or 0))
            response = standin._serve(
                Request(self.command, parts.path, dict(parse_qsl(parts.query)), headers, body)
            )
            if response:
                with suppress(ConnectionError):  # The caller has died.
                    self.send_response(response.status)
                    for name, text in {**response.headers, "Content-Length": str(len(response.body))}.items():
                        self.send_header(name, text)
                    self.end_headers()
                    self.wfile.write(response.body)

        do_POST = do_PATCH = do_DELETE = do_GET

        def log_message(self, *_: Any) -> None:
            """Addresses hold worker ids."""

    return Handler
