"""Celery, on Redis or on a folder. A message says only that a job may be waiting.

So a lost message is made up for by a later one, and a repeated one finds nothing to claim.
"""

import logging
from functools import cache
from typing import Any

from django.conf import settings

MODELS_QUEUE = "models"
RUN_JOB = "refstudy.run_job"


@cache
def celery_app() -> Any:
    from celery import Celery

    app = Celery("refstudy")
    app.conf.update(
        task_routes={RUN_JOB: {"queue": MODELS_QUEUE}},
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    # Each key is a URL of its own, since Celery lets CELERY_BROKER_URL override plain `broker_url`.
    app.conf.broker_read_url = app.conf.broker_write_url = settings.REDIS_URL or "filesystem://localhost"
    if settings.REDIS_URL:
        app.conf.broker_transport_options = {"socket_connect_timeout": 5, "max_retries": 0}
    else:
        messages, control = settings.HOME / "broker" / "messages", settings.HOME / "broker" / "control"
        for folder in (messages, control):
            folder.mkdir(parents=True, exist_ok=True)
        folders = {"data_folder_in": messages, "data_folder_out": messages, "control_folder": control}
        app.conf.broker_transport_options = {key: str(folder) for key, folder in folders.items()}
    return app


def wake(number: int) -> None:
    from kombu.exceptions import OperationalError

    try:
        celery_app().send_task(RUN_JOB, [number])
    except (OperationalError, OSError) as error:
        logging.getLogger(__name__).warning(
            "The broker is away (%s). Job %d waits until it is back.", error, number
        )
