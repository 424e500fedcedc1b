"""Adding a wave as a job, for when its pictures take too long to prepare in a request."""

from collections.abc import Callable
from functools import partial

from evalsite.crowd.lifecycle import Opening
from evalsite.crowd.subjects import find
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit_plain
from evalsite.jobs.tasks.open_draft import is_quick
from evalsite.storage.database import writing
from evalsite.storage.locks import Lock
from evalsite.studies.models import Study
from evalsite.studies.waves.add import opening_of, require_next, require_same
from evalsite.studies.waves.asked import Asked
from evalsite.studies.waves.draw import WavePlan, plan_wave
from generators.observer import Observer


def add_or_queue(wave: WavePlan, next_page: str) -> Job | None:
    """Add the wave if its pictures are ready, or nearly. Otherwise give the job that will."""
    opening = opening_of(wave)
    if is_quick(opening):
        opening.prepare()
        opening.finish()
        return None
    asked = {"name": wave.study.name, "wave": wave.number, "digest": wave.digest}
    with writing():
        under_way = Job.objects.filter(kind=Job.Kind.OPEN_WAVE, ended_at=None)
        same = next((job for job in under_way if asked.items() <= job.arguments.items()), None)
        title, more = f"Add wave {wave.number} to {wave.study.name}", {"asked": wave.asked._asdict()}
        return same or submit_plain(Job.Kind.OPEN_WAVE, title, asked | more | {"next": next_page})


def open_wave(job: Job, observer: Observer) -> Callable[[], str]:
    observer.progress("Drawing the targets", 0, 0)
    study = find(job.arguments["name"], Study)
    require_next(study, job.arguments["wave"])
    wave = plan_wave(study, Asked(**job.arguments["asked"]))
    require_same(wave, job.arguments["digest"])
    opening = opening_of(wave)
    opening.prepare(partial(observer.progress, "Preparing pictures"))
    return partial(_finish, opening, wave.number)


def _finish(opening: Opening, number: int) -> str:
    with writing():
        Lock.NAMES.share()  # Adding a wave may erase texts, and by then it has locked the study.
        opening.finish()
    return f"Wave {number} is open, on the same link. The Pay tab says what recruiting for it takes."
