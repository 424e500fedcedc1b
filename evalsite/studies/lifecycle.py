"""A study's own part in opening and closing, which `crowd.lifecycle` calls with the study locked."""

import hashlib
import json
from collections import defaultdict

from django.db.models import Prefetch

from evalsite.corpus.bulk import update_statistics
from evalsite.corpus.models import Object, Target
from evalsite.studies import leases
from evalsite.studies.draw import Drawn, Plan
from evalsite.studies.masks import JudgedByMask, masks_of
from evalsite.studies.models import Assignment, Slot, Stimulus, Study, StudyTarget, Trial
from evalsite.studies.portions import Portion, portions_of_known
from evalsite.studies.tasks import task_class

MASKS_AT_ONCE = 500
"""How many targets have their pictures' masks in memory together."""


def _freeze_targets(
    study: Study, portions: dict[int, Portion], files: dict[int, str], wave: int = 1
) -> list[StudyTarget]:
    """Copy the dataset's targets that have these primary keys, in that order."""
    scene = Prefetch("object__picture__scene", Object.objects.defer("mask").order_by("id"))
    targets = Target.objects.select_related("object__picture").defer("object__mask")
    sources = targets.prefetch_related(scene).in_bulk(list(portions))
    copies = [_copy_of(sources[key], study, files, portion, wave) for key, portion in portions.items()]
    if issubclass(task_class(study.design["task"]), JudgedByMask):
        _add_masks(copies)
    return StudyTarget.objects.bulk_create(copies)


def _add_masks(copies: list[StudyTarget]) -> None:
    """Pack the masks a few pictures at a time, since they are large as they were annotated."""
    for start in range(0, len(copies), MASKS_AT_ONCE):
        some = copies[start : start + MASKS_AT_ONCE]
        things = Object.objects.filter(picture__in=[each.picture_id for each in some]).only("mask").in_bulk()
        for copy in some:
            shown = (things[each.pk] for each in [copy.source.object, *_others(copy.source.object)])
            copy.masks = masks_of(shown, copy.width, copy.height)


def _others(meant: Object) -> list[Object]:
    return [each for each in meant.picture.scene.all() if each != meant and not each.crowd]


def _copy_of(source: Target, study: Study, files: dict[int, str], portion: Portion, wave: int) -> StudyTarget:
    meant, picture = source.object, source.object.picture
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
        others=[{"category": each.category, "box": each.box} for each in _others(meant)],
        wave=wave,
        part=portion.part,
        rated=portion.rated,
    )


def freeze_drawn(study: Study, plan: Plan, files: dict[int, str], wave: int = 1) -> list[Stimulus]:
    """Store a wave's targets, stimuli and slots, in the order in which they are to be dealt."""
    by_picture: dict[int, list[Drawn]] = defaultdict(list)
    for each in sorted(plan.drawn, key=lambda each: each.portion.part):
        by_picture[each.target.picture].append(each)
    drawn = [each for group in by_picture.values() for each in group]
    targets = _freeze_targets(study, {each.target.id: each.portion for each in drawn}, files, wave)
    stimuli = Stimulus.objects.bulk_create(
        Stimulus(target=target, texts=texts, systems=systems)
        for target, each in zip(targets, drawn, strict=True)
        for texts, systems in each.stimuli.items()
    )
    counts = (count for each in drawn for count in each.counts(plan.design))
    Slot.objects.bulk_create(
        Slot(study=study, stimulus=stimulus, number=number + 1)
        for stimulus, count in zip(stimuli, counts, strict=True)
        for number in range(count)
    )
    return stimuli


def freeze(study: Study, plan: Plan, files: dict[int, str]) -> None:
    stimuli = freeze_drawn(study, plan, files)
    portions = portions_of_known(plan.design, [each.target for each in plan.known])
    spare = _freeze_targets(study, portions, files)
    known = Stimulus.objects.bulk_create(
        Stimulus(target=target, texts=each.texts, systems=[], role=each.role, truth=each.truth)
        for target, each in zip(spare, plan.known, strict=True)
    )
    update_statistics(StudyTarget, Stimulus, Slot)

    shown = [(s.target.source.source_id, s.target.box, s.texts, s.systems) for s in stimuli]
    shown += [(s.target.source.source_id, s.target.box, s.texts, [s.role, s.truth]) for s in known]
    masks = [s.target.masks[0] for s in [*stimuli, *known] if s.target.masks]
    fixed = json.dumps([study.design, shown, *masks], sort_keys=True)
    study.digest = hashlib.sha256(fixed.encode()).hexdigest()
    if plan.design.looks > 1:
        # Loads SciPy, which opening does not need otherwise.
        from analysis.stats.sequential import boundaries

        study.boundaries = boundaries(plan.design.looks)._asdict()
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
