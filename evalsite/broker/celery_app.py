"""Celery, on Redis or on a folder. No message holds anything that a later one cannot make up for."""

import os
import signal
import sys
import threading
import time
from functools import cache
from typing import Any

from django.conf import settings

from evalsite.server.logs import log_uncaught

GRACE_SECONDS = 10


@cache
def celery_app() -> Any:
    from celery import Celery
    from kombu.transport import TRANSPORT_ALIASES

    app = Celery("refstudy")
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        # No limit. A message whose acknowledgement failed, as when Redis dies during its task, counts against
        # a limit for good, and the worker never reads again. The solo pool reads one at a time in any case.
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    # Each key is a URL of its own, since Celery lets CELERY_BROKER_URL override plain `broker_url`.
    app.conf.broker_read_url = app.conf.broker_write_url = settings.REDIS_URL or "folder://localhost"
    if settings.REDIS_URL:
        app.conf.broker_transport_options = {"socket_connect_timeout": 5, "max_retries": 0}
    else:
        TRANSPORT_ALIASES["folder"] = "evalsite.broker.folder_transport:Transport"
        messages, control = settings.HOME / "broker" / "messages", settings.HOME / "broker" / "control"
        for folder in (messages, control):
            folder.mkdir(parents=True, exist_ok=True)
        folders = {"data_folder_in": messages, "data_folder_out": messages, "control_folder": control}
        app.conf.broker_transport_options = {key: str(folder) for key, folder in folders.items()}
    return app


def consume(queue: str, stopping: threading.Event, *, ends_with_input: bool) -> None:
    """Run this queue's tasks, one at a time and in this very process. Sets `stopping` when asked to end."""
    from celery import signals

    # With a receiver here, Celery leaves our log's format in place.
    signals.setup_logging.connect(lambda **_: log_uncaught(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    if ends_with_input:
        threading.Thread(target=end_with_input, args=[stopping], daemon=True).start()
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    celery_app().Worker(
        pool="solo", queues=[queue], quiet=True, loglevel="WARNING", redirect_stdouts=False, **alone
    ).start()


def end_with_input(stopping: threading.Event) -> None:
    """Stop when `serve` ends, whose pipe closes even after kill -9."""
    os.read(sys.stdin.fileno(), 1)
    if not stopping.is_set():
        os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)
