"""A study's own part in opening and closing, which `crowd.lifecycle` calls with the study locked."""

import hashlib
import json
from collections import defaultdict

from django.db.models import Prefetch

from evalsite.corpus.bulk import update_statistics
from evalsite.corpus.models import Object, Target
from evalsite.studies import leases
from evalsite.studies.draw import Drawn, Plan
from evalsite.studies.models import Assignment, Slot, Stimulus, Study, StudyTarget, Trial


def _freeze_targets(study: Study, keys: list[int], files: dict[int, str]) -> list[StudyTarget]:
    """Copy the dataset's targets that have these primary keys, in that order."""
    scene = Prefetch("object__picture__scene", Object.objects.defer("mask").order_by("id"))
    targets = Target.objects.select_related("object__picture").defer("object__mask")
    sources = targets.prefetch_related(scene).in_bulk(keys)
    return StudyTarget.objects.bulk_create(_copy_of(sources[key], study, files) for key in keys)


def _copy_of(source: Target, study: Study, files: dict[int, str]) -> StudyTarget:
    meant, picture = source.object, source.object.picture
    others = [each for each in picture.scene.all() if each != meant and not each.crowd]
    return StudyTarget(
        study=study,
        source=source,
        picture=picture,
        split=source.split,
        file=files[picture.pk],
        width=picture.width,
        height=picture.height,
        category=meant.category,
        box=meant.box,
        others=[{"category": each.category, "box": each.box} for each in others],
    )


def freeze(study: Study, plan: Plan, files: dict[int, str]) -> None:
    by_picture: dict[int, list[Drawn]] = defaultdict(list)
    for each in plan.drawn:
        by_picture[each.target.picture].append(each)
    drawn = [each for group in by_picture.values() for each in group]
    targets = _freeze_targets(study, [each.target.id for each in drawn], files)
    stimuli = Stimulus.objects.bulk_create(
        Stimulus(target=target, texts=texts, systems=systems)
        for target, each in zip(targets, drawn, strict=True)
        for texts, systems in each.stimuli.items()
    )
    numbers = range(1, plan.design.judgments + 1)
    Slot.objects.bulk_create(Slot(study=study, stimulus=s, number=n) for s in stimuli for n in numbers)
    spare = _freeze_targets(study, [each.target for each in plan.known], files)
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


def resume(study: Study, was_closed: bool) -> None:
    if was_closed:
        leases.seat_late_answers(Trial.objects.filter(worker__study=study))


def close(study: Study) -> None:
    leases.lapse(study, Assignment.objects.all())
    leases.settle(study)
    study.state = Study.State.CLOSED
    study.save()
