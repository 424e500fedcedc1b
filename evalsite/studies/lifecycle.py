"""A study's own part in opening and closing, which `crowd.lifecycle` calls with the study locked."""

import hashlib
import json
from collections import defaultdict

from evalsite.corpus.bulk import update_statistics
from evalsite.corpus.models import Object, Picture, Target
from evalsite.studies import leases
from evalsite.studies.draw import Drawn, Plan
from evalsite.studies.models import Assignment, Slot, Stimulus, Study, StudyTarget, Trial

KEYS_A_QUERY = 900  # SQLite limits a statement's variables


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


def freeze(study: Study, plan: Plan, files: dict[int, str]) -> None:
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


def resume(study: Study, was_closed: bool) -> None:
    if was_closed:
        leases.seat_late_answers(Trial.objects.filter(worker__study=study))


def close(study: Study) -> None:
    leases.lapse(study, Assignment.objects.all())
    leases.settle(study)
    study.state = Study.State.CLOSED
    study.save()
