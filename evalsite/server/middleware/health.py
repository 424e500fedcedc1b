"""`/health`: whether this process could store an answer and show a picture now."""

import asyncio
import logging
import secrets
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryFile

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from evalsite.server.middleware.replies import App, Receive, Scope, Send, reply_json

PATIENCE_SECONDS = 2
FRESH_SECONDS = 1
LEAST_FREE_BYTES = 100 * 2**20

log = logging.getLogger(__name__)


def answer_health(site: App) -> App:
    probes = {"database": _database, "files": _files, "disk": _disk}
    if settings.REDIS_URL:
        probes["redis"] = _redis
    checks = [_Check(name, probe) for name, probe in probes.items()]

    async def answering(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] not in ("/health", "/health/"):
            await site(scope, receive, send)
            return
        states = await asyncio.gather(*(check.state() for check in checks))
        is_well = set(states) == {"ok"}
        content = {"status": "ok" if is_well else "failing", "checks": dict(zip(probes, states, strict=True))}
        await reply_json(send, 200 if is_well else 503, content)

    return answering


class _Check:
    """One health check. Its callers share one probe, and one that hangs is not started again."""

    def __init__(self, name: str, probe: Callable[[], bool]) -> None:
        self.name, self.probe = name, probe
        self.thread = ThreadPoolExecutor(1, f"health-{name}")
        self.latest: asyncio.Future[bool] | None = None
        self.ended, self.was_well = 0.0, True

    async def state(self) -> str:
        if self.latest is None or (self.latest.done() and time.monotonic() > self.ended + FRESH_SECONDS):
            self.latest = asyncio.wrap_future(self.thread.submit(self._run))
        latest = self.latest
        await asyncio.wait([latest], timeout=PATIENCE_SECONDS)
        return "slow" if not latest.done() else "ok" if latest.result() else "failing"

    def _run(self) -> bool:
        try:
            is_well = self.probe()
        except Exception as error:
            is_well = False
            if self.was_well:
                log.warning("The health check %r fails: %s", self.name, error)
        self.ended, self.was_well = time.monotonic(), is_well
        return is_well


def _database() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
            return cursor.fetchone() is not None
    finally:
        connection.close()


def _redis() -> bool:
    from redis import Redis

    with Redis.from_url(settings.REDIS_URL, socket_timeout=5, socket_connect_timeout=5) as client:
        return bool(client.ping())


def _files() -> bool:
    name = f"incoming/health-{secrets.token_hex(8)}"
    try:
        default_storage.save(name, ContentFile(b"ok"))
    finally:
        default_storage.delete(name)
    return True


def _disk() -> bool:
    with TemporaryFile(dir=settings.HOME, buffering=0) as file:
        file.write(b"ok")
    return shutil.disk_usage(settings.HOME).free >= LEAST_FREE_BYTES
