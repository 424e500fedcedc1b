"""An upload's steps: it is previewed, perhaps again with other answers, and then stored or discarded.

Each step is a job, and hands the files on to the next, whose `arguments["follows"]` names it. A preview is
followed by one job at most, so what is stored is what was shown, and it is stored once.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from django.db import transaction
from django.urls import reverse

from evalsite.jobs import states, transfers
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit_plain
from evalsite.storage.database import writing


def queue_preview(title: str, arguments: dict[str, Any]) -> Job:
    """Queue the job that reads an upload. `arguments["kind"]` is the kind of job that would store it."""
    with writing():
        job = submit_plain(Job.Kind.PREVIEW_UPLOAD, title, arguments)
        back = f"{arguments['form']}?again={job.pk}"
        job.arguments |= {"next": reverse("upload", args=[job.pk]), "back": back}
        job.save()
    return job


def successor(preview: Job) -> Job | None:
    return Job.objects.filter(arguments__follows=preview.pk).first()


def result_of(preview: Job) -> dict[str, Any] | None:
    """Give what a preview found, or None if it has not finished or its files have been removed."""
    if preview.state == Job.State.DONE:
        with suppress(FileNotFoundError):
            return dict(json.loads(transfers.preview_of(preview).read_bytes()))
    return None


def follow(preview: Job, kind: str, title: str, arguments: Mapping[str, Any]) -> Job | None:
    """Queue the next step, or give the one that was queued already. None means that the files are gone."""
    with writing():
        held = Job.objects.select_for_update().get(pk=preview.pk)
        if (found := successor(held)) or result_of(held) is None:
            return found
        if "upload" not in arguments:
            transaction.on_commit(partial(transfers.remove, held.arguments["upload"]))
        queue = queue_preview if kind == Job.Kind.PREVIEW_UPLOAD else partial(submit_plain, kind)
        return queue(title, {**arguments, "follows": held.pk})


def discard(preview: Job) -> bool:
    """Remove an upload's files. False means that a later step has them by now."""
    with writing():
        held = Job.objects.select_for_update().get(pk=preview.pk)
        if successor(held):
            return False
        if not held.ended:
            states.cancel(held.pk)
        elif held.state == Job.State.DONE:
            held.state, held.outcome = Job.State.CANCELLED, "Discarded. Nothing was stored."
            held.save()
            transaction.on_commit(partial(transfers.discard_upload, held))
    return True
