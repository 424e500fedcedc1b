"""What a researcher does to a study: create, open, pause and close."""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.urls import reverse
from django.utils import timezone

from evalsite.corpus.bulk import update_statistics
from evalsite.corpus.lookup import require
from evalsite.corpus.models import Object, Picture, Target
from evalsite.corpus.screen_copies import copies_of
from evalsite.crowd.names import require_name_free
from evalsite.crowd.opening import Opening
from evalsite.crowd.signals import announced
from evalsite.errors import InputError
from evalsite.server.site import site_url
from evalsite.storage.database import writing
from evalsite.studies import leases
from evalsite.studies.draw import Drawn, Plan, make_plan
from evalsite.studies.models import Assignment, Slot, Stimulus, Study, StudyTarget, Trial
from evalsite.studies.tasks import task_of
from evalsite.studies.tasks.base import Task

KEYS_A_QUERY = 900  # SQLite limits a statement's variables


def find_study(name: str) -> Study:
    require("study", name, Study.objects.values_list("name", flat=True))
    return Study.objects.get(name=name)


def require_opened(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise InputError(f"The study {study.name!r} has not been opened yet.")


def join_link(study: Study) -> str:
    return site_url() + reverse("worker-page", args=[study.key])


@contextmanager
def changing(name: str) -> Iterator[Study]:
    """The study, locked: every change to its slots happens under this row's lock."""
    find_study(name)
    with writing():
        yield Study.objects.select_for_update().get(name=name)


def create_study(design: Task) -> Plan:
    """Store a draft, in place of any earlier draft of that name."""
    plan = make_plan(design)
    with writing():
        require_name_free(design.name, "study")
        study = Study.objects.select_for_update().filter(name=design.name).first()
        if study and study.state != Study.State.DRAFT:
            raise InputError(f"The study {design.name!r} has been opened, so it is frozen. Use another name.")
        study = study or Study(name=design.name, key=secrets.token_hex(16))
        study.dataset, study.design = plan.dataset, plan.design.model_dump()
        study.save()
    return plan


def open_study(name: str, *, reopen: bool = False) -> Study:
    """Freeze a draft and let workers in, or resume a paused study."""
    seen = find_study(name)
    if seen.state != Study.State.DRAFT:
        return _open(seen, None, {}, reopen=reopen)
    opening = plan_opening(seen, reopen=reopen)
    opening.prepare()
    return opening.finish()


def plan_opening(draft: Study, *, reopen: bool = False) -> Opening[Study]:
    plan = make_plan(task_of(draft.design))
    copies = copies_of({each.target.picture for each in plan.drawn} | {each.picture for each in plan.known})
    files = {picture: copy.name for picture, copy in copies.items()}
    return Opening(copies, partial(_open, draft, plan, files, reopen=reopen))


def _open(seen: Study, plan: Plan | None, files: dict[int, str], *, reopen: bool) -> Study:
    name = seen.name
    with changing(name) as study:
        if study.state == Study.State.CLOSED and not reopen:
            raise InputError(f"The study {name!r} is closed. Add --reopen to collect more judgments.")
        if study.state == Study.State.DRAFT:
            if plan is None or study.design != seen.design:
                raise InputError(f"The study {name!r} was changed while it was being opened. Open it again.")
            _freeze(study, plan, files)
        was_closed, study.state = study.state == Study.State.CLOSED, Study.State.OPEN
        study.save()
        if was_closed:
            leases.seat_late_answers(Trial.objects.filter(worker__study=study))
    return announced(study)


def _freeze_targets(study: Study, chosen: list[tuple[int, int]], files: dict[int, str]) -> list[StudyTarget]:
    """`chosen` has the primary keys of each target and its picture."""
    pictures = Picture.objects.in_bulk({picture for _, picture in chosen})
    sources = Target.objects.in_bulk([target for target, _ in chosen])
    scenes = defaultdict(list)
    keys, things = list(pictures), Object.objects.defer("mask").order_by("id")
    for start in range(0, len(keys), KEYS_A_QUERY):
        for thing in things.filter(picture__in=keys[start : start + KEYS_A_QUERY]):
            scenes[thing.picture_id].append(thing)

    targets = []
    for target_key, picture_key in chosen:
        picture, source = pictures[picture_key], sources[target_key]
        scene = scenes[picture.pk]
        meant = next(thing for thing in scene if thing.pk == source.object_id)
        others = [{"category": o.category, "box": o.box} for o in scene if o is not meant and not o.crowd]
        targets.append(
            StudyTarget(
                study=study,
                source=source,
                picture=picture,
                split=source.split,
                file=files[picture.pk],
                width=picture.width,
                height=picture.height,
                category=meant.category,
                box=meant.box,
                others=others,
            )
        )
    return StudyTarget.objects.bulk_create(targets)


def _freeze(study: Study, plan: Plan, files: dict[int, str]) -> None:
    by_picture: dict[int, list[Drawn]] = defaultdict(list)
    for each in plan.drawn:
        by_picture[each.target.picture].append(each)
    drawn = [each for group in by_picture.values() for each in group]
    targets = _freeze_targets(study, [(each.target.id, each.target.picture) for each in drawn], files)
    stimuli = Stimulus.objects.bulk_create(
        Stimulus(target=target, texts=texts, systems=systems)
        for target, each in zip(targets, drawn, strict=True)
        for texts, systems in each.stimuli.items()
    )
    numbers = range(1, plan.design.judgments + 1)
    Slot.objects.bulk_create(Slot(study=study, stimulus=s, number=n) for s in stimuli for n in numbers)
    spare = _freeze_targets(study, [(each.target, each.picture) for each in plan.known], files)
    known = Stimulus.objects.bulk_create(
        Stimulus(target=target, texts=each.texts, systems=[], role=each.role, truth=each.truth)
        for target, each in zip(spare, plan.known, strict=True)
    )
    update_statistics(StudyTarget, Stimulus, Slot)

    shown = [(s.target.source.source_id, s.target.box, s.texts, s.systems) for s in stimuli]
    shown += [(s.target.source.source_id, s.target.box, s.texts, [s.role, s.truth]) for s in known]
    study.digest = hashlib.sha256(json.dumps([study.design, shown], sort_keys=True).encode()).hexdigest()
    study.origins = dict(
        plan.dataset.systems.filter(name__in=plan.design.systems).values_list("name", "origin")
    )
    study.notes, study.opened_at = plan.notes, timezone.now()


def pause_study(name: str) -> Study:
    """Let nobody new in. Those at work can finish."""
    with changing(name) as study:
        require_opened(study)
        if study.state == Study.State.CLOSED:
            raise InputError(f"The study {name!r} is closed.")
        study.state = Study.State.PAUSED
        study.save()
    return announced(study)


def close_study(name: str) -> Study:
    """Fix the results. Those at work get their completion code at their next step."""
    with changing(name) as study:
        require_opened(study)
        leases.lapse(study, Assignment.objects.all())
        leases.settle(study)
        study.state = Study.State.CLOSED
        study.save()
    return announced(study)
