"""Opening a draft as a job, for when its pictures take too long to prepare in a request."""

import hashlib
import json
from collections.abc import Callable
from functools import partial

from evalsite.corpus.screen_copies import unmade
from evalsite.crowd.lifecycle import Opening, plan_opening
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import models_of
from evalsite.errors import InputError
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit_plain
from evalsite.storage.database import writing
from evalsite.storage.locks import Lock
from generators.observer import Observer

AT_ONCE = 24
"""So many small pictures are prepared in less time than a job takes to start."""
OPENED = "It is open. Share the join link, or post it on a crowd service."


def open_or_queue(draft: Subject, next_page: str) -> Job | None:
    """Opens the draft if its pictures are ready, or nearly. Otherwise returns the job that will."""
    if job := opening_job(draft):
        return job
    opening = plan_opening(draft)
    if is_quick(opening):
        opening.prepare()
        _finish(opening, _identity(draft))
        return None
    with writing():
        asked = _identity(draft) | {"next": next_page}
        title = f"Open the {asked['kind']} {draft.name}"
        return opening_job(draft) or submit_plain(Job.Kind.OPEN_DRAFT, title, asked)


def is_quick(opening: Opening) -> bool:
    """Says whether the pictures that are not ready can be prepared within a request."""
    lacking = unmade(opening.copies.values())
    return len(lacking) <= AT_ONCE and not any(copy.is_large for copy in lacking)


def opening_job(draft: Subject) -> Job | None:
    """Returns the job that is opening the draft as it now stands, if there is one."""
    wanted = _identity(draft).items()
    under_way = Job.objects.filter(kind=Job.Kind.OPEN_DRAFT, ended_at=None)
    return next((job for job in under_way if wanted <= job.arguments.items()), None)


def open_draft(job: Job, observer: Observer) -> Callable[[], str]:
    observer.progress("Drawing the targets", 0, 0)
    with writing():
        draft = _unchanged(job.arguments)
    opening = plan_opening(draft)
    opening.prepare(partial(observer.progress, "Preparing pictures"))
    return partial(_finish, opening, job.arguments)


def _finish(opening: Opening, asked: dict[str, str]) -> str:
    with writing():
        Lock.NAMES.share()  # An opening may erase texts, and by then it has locked the draft.
        _unchanged(asked)
        opening.finish()
    return OPENED


def _identity(draft: Subject) -> dict[str, str]:
    design = hashlib.sha256(json.dumps(draft.design, sort_keys=True).encode()).hexdigest()
    return {"kind": draft.noun, "name": draft.name, "design": design}


def _unchanged(asked: dict[str, str]) -> Subject:
    """Returns the draft, locked, if it is still what the researcher asked to open."""
    model = next(model for model in models_of(Subject) if model.noun == asked["kind"])
    draft: Subject | None = model.objects.select_for_update().filter(name=asked["name"]).first()
    if draft is None or draft.state != Subject.State.DRAFT:
        raise InputError(f"{asked['name']} was opened or deleted meanwhile, so nothing was changed.")
    if _identity(draft)["design"] != asked["design"]:
        raise InputError(f"{asked['name']} was changed while it was being opened. Open it again.")
    return draft
