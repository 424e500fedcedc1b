"""How much a request may carry."""

import asyncio
import math
from contextlib import suppress

from django.conf import settings

from evalsite.server.middleware.replies import App, Message, Receive, Scope, Send, refuse

API_BYTES = 64 * 1024
LINGER_SECONDS = 5
# These stream. Only a researcher's upload is stored, and only if the disk has room for it.
UPLOAD_BYTES = {"/datasets/upload/": math.inf, "/judgments/upload/": 64 * 2**20}


def limit_bodies(site: App) -> App:
    """Any other body is here in full before a thread is given to it, so a slow sender holds up nobody."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        is_chunked = b"transfer-encoding" in headers
        declared = 0 if is_chunked else int(headers.get(b"content-length", 0))
        if scope["type"] != "http" or not (declared or is_chunked):
            await site(scope, receive, send)
            return
        upload = None if is_chunked else _upload_limit(scope["path"])
        most = upload or (API_BYTES if scope["path"].startswith("/api/") else _form_limit())
        if declared > most:
            await _too_large(scope, receive, send, most, has_more=True)
        elif upload:
            await site(scope, receive, send)
        else:
            await _gather(site, scope, receive, send, most)

    return limited


def _upload_limit(path: str) -> float | None:
    return next((most for start, most in UPLOAD_BYTES.items() if path.startswith(start)), None)


def _form_limit() -> int:
    return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


async def _gather(site: App, scope: Scope, receive: Receive, send: Send, most: float) -> None:
    body, has_more = bytearray(), True
    while has_more:
        message = await receive()
        if message["type"] == "http.disconnect":
            return
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
        if len(body) > most:
            await _too_large(scope, receive, send, most, has_more=has_more)
            return
    waiting = [{"type": "http.request", "body": bytes(body), "more_body": False}]

    async def again() -> Message:
        return waiting.pop() if waiting else await receive()

    # Django takes a body with no length for an empty one.
    headers = [each for each in scope["headers"] if each[0] not in (b"content-length", b"transfer-encoding")]
    await site(scope | {"headers": [*headers, (b"content-length", b"%d" % len(body))]}, again, send)


async def _too_large(scope: Scope, receive: Receive, send: Send, most: float, *, has_more: bool) -> None:
    """The reply goes at once, but ends later: a sender who is cut off sees that, and not the reply."""

    async def unended(message: Message) -> None:
        await send(message | {"more_body": True})

    size = f"{most / 2**20:g} MB" if most >= 2**20 else f"{most / 1024:g} kB"
    await refuse(scope, unended, 413, "too-large", f"That is too much to send. The limit here is {size}.")
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while has_more:
                has_more = (await receive()).get("more_body", False)
    await send({"type": "http.response.body", "body": b""})
