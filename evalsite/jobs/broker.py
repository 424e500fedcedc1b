"""Waking a worker. A message says only that a job may be waiting.

So a lost message is made up for by a later one, and a repeated one finds nothing to claim.
"""

import logging

from evalsite.broker.celery_app import celery_app

MODELS_QUEUE = "models"
RUN_JOB = "refstudy.run_job"


def wake(number: int) -> None:
    try:
        celery_app().send_task(RUN_JOB, [number], queue=MODELS_QUEUE)
    except Exception as error:  # Each transport has errors of its own, as for a full disk.
        logging.getLogger(__name__).warning(
            "The broker is away (%s). Job %d waits until it is back.", error, number
        )
