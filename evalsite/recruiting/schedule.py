"""Syncing postings by the clock, on a queue and a worker that no model job uses."""

import threading
from datetime import timedelta

from django.db import close_old_connections
from django.utils import timezone

from evalsite.broker.celery_app import celery_app, consume
from evalsite.recruiting import syncing
from evalsite.server.sidecars import keep_beside_site

QUEUE = "recruiting"
SYNC = "refstudy.sync_postings"
SECONDS = 60


def run_schedule(*, seconds: float = SECONDS, ends_with_input: bool = False) -> None:
    """Run Celery beat and its worker in this process, until told to end. The first sync is at once."""
    from celery.beat import Scheduler, Service

    app = celery_app()
    app.task(name=SYNC)(_sync)
    # Otherwise beat adds a nightly task of its own, on a queue that nobody reads.
    app.conf.result_expires = None
    app.conf.beat_schedule = {
        SYNC: {
            "task": SYNC,
            "schedule": seconds,
            "last_run_at": timezone.now() - timedelta(seconds=seconds),
            "options": {"queue": QUEUE, "expires": seconds},
        }
    }
    # The plain scheduler keeps no file, so there is none to lock or to be left corrupt.
    threading.Thread(target=Service(app, scheduler_cls=Scheduler).start, daemon=True).start()
    consume(QUEUE, threading.Event(), ends_with_input=ends_with_input)


def supervise_schedule() -> None:
    """For `serve`: start the schedule once a posting needs it, and again if it dies."""
    keep_beside_site(["recruit", "schedule"], lambda: syncing.postings_to_sync().exists())


def _sync() -> None:
    close_old_connections()
    syncing.sync_all()
