"""Replies that are made without Django."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

Scope = dict[str, Any]
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Any, Any, Any], Awaitable[None]]


async def reply_json(send: Send, status: int, content: dict[str, Any]) -> None:
    await _reply(send, status, b"application/json", json.dumps(content).encode())


async def refuse(scope: Scope, send: Send, status: int, code: str, message: str) -> None:
    """Refuse a request, in the worker protocol's shape for a program, and as a sentence elsewhere."""
    if scope["path"].startswith("/api/"):
        await reply_json(send, status, {"error": code, "message": message})
    else:
        await _reply(send, status, b"text/plain; charset=utf-8", message.encode())


async def _reply(send: Send, status: int, kind: bytes, body: bytes) -> None:
    headers = [
        (b"content-type", kind),
        (b"content-length", b"%d" % len(body)),
        (b"cache-control", b"no-store"),
    ]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
