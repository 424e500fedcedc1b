"""Serving views that need no session, user or middleware, at a fraction of the usual cost."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.core.handlers.exception import convert_exception_to_response
from django.db import close_old_connections
from django.http import HttpResponseBase

TRUST_SECONDS = 1


class FastHandler(BaseHandler):
    """An ASGI application. A request crosses to one of its threads once, and they keep their connections."""

    def __init__(self, threads: int) -> None:
        self.pool = ThreadPoolExecutor(threads)
        self.thread = threading.local()
        self._view_middleware: list[Any] = []
        self._template_response_middleware: list[Any] = []
        self._exception_middleware: list[Any] = []
        self.view: Any = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body, more = BytesIO(), True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body.write(message.get("body", b""))
            more = message.get("more_body", False)
        body.seek(0)
        response = await asyncio.get_running_loop().run_in_executor(self.pool, self._respond, scope, body)
        content = response.getvalue()
        headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in response.items()]
        headers.append((b"content-length", b"%d" % len(content)))
        await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
        await send({"type": "http.response.body", "body": content})

    def _respond(self, scope: Any, body: BytesIO) -> HttpResponseBase:
        # Django would test the connection before every request. One that has just worked is spared that.
        if time.monotonic() > getattr(self.thread, "trusts_until", 0):
            close_old_connections()
        response: HttpResponseBase = self.view(ASGIRequest(scope, body))
        self.thread.trusts_until = time.monotonic() + TRUST_SECONDS if response.status_code < 500 else 0
        return response
