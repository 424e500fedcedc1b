"""Choosing stimuli whose answer is known, for practice and checks. Nothing here writes.

References are sometimes wrong or ambiguous, so we prefer one with words that another person used of the
same object and nobody used of another.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from analysis.boxes import iou
from evalsite.corpus.models import Dataset, Object, Reference, Target
from evalsite.crowd.offensive import offensive_in
from evalsite.crowd.seeded_order import lot
from evalsite.crowd.texts import as_shown
from evalsite.errors import InputError
from evalsite.studies.models import Stimulus
from evalsite.studies.simulation.persona import words_of
from evalsite.studies.tasks.base import Task

POOL = 5
"""Assignments' worth of checks, so that one bad reference meets few workers and answers are hard to share."""

MOST_SET_ASIDE = 0.05
"""The share of a study's pictures that may be kept from its targets, to fill that pool."""

SMALLEST_SIDE = 16
CHECK_IOU = 0.3
"""Boxes that overlap by this much could be of one object. It forgives a roughly drawn one."""


class Known(NamedTuple):
    target: int
    picture: int
    texts: list[str]
    truth: list[bool]
    role: str = Stimulus.Role.CHECK


class Described(NamedTuple):
    id: int
    ref_id: str
    thing: Object
    texts: list[str]


def draw_known(design: Task, dataset: Dataset, own: Collection[int], held_only: bool) -> list[Known]:
    """Draw the practice rounds and the pool of checks, each on its own picture that is not among `own`."""
    checks = _checks_met(design, len(own))
    needed = design.practice + checks
    if not needed:
        return []
    pictured = _pictured(dataset, held_only)
    found = _best_of_each_picture(design, pictured.filter(split__in=design.splits), own)
    if len(found) < needed:
        # Another split's pictures may look different, which could give a check away.
        taken = {*own, *(each.picture for each in found)}
        further = _best_of_each_picture(design, pictured.exclude(split__in=design.splits), taken)
        found += further[: needed - len(found)]
    if len(found) < needed:
        raise InputError(
            f"practice = {design.practice} and checks = {design.checks} need {needed:,} spare pictures, "
            f"and {dataset} has {len(found):,}. A spare picture is not one of the study's {len(own):,}, "
            f"and has {design.spare_picture}. Lower practice, checks or targets.",
            field="practice",
        )
    practice = [each._replace(role=Stimulus.Role.PRACTICE) for each in found[: design.practice]]
    return practice + found[design.practice :][: max(POOL * design.checks, 2 * checks)]


def set_aside(design: Task, dataset: Dataset, pictures: int, held_only: bool) -> set[int]:
    """Choose pictures for practice and checks before the draw, for a study that may use all the others."""
    if not (needed := design.practice + _checks_met(design, pictures)):
        return set()
    wanted = min(design.practice + POOL * design.checks, int(MOST_SET_ASIDE * pictures))
    found = _best_of_each_picture(design, _pictured(dataset, held_only).filter(split__in=design.splits), ())
    return {each.picture for each in found[: max(needed, wanted)]}


def _checks_met(design: Task, pictures: int) -> int:
    """Count the most checks that one worker meets in a study of so many pictures."""
    return design.checks * min(design.assignments_per_worker, math.ceil(pictures / design.batch))


def _pictured(dataset: Dataset, held_only: bool) -> QuerySet[Target]:
    return dataset.targets.exclude(object__picture__file="") if held_only else dataset.targets.all()


def _best_of_each_picture(design: Task, targets: QuerySet[Target], taken: Collection[int]) -> list[Known]:
    """Give each picture's best stimulus: the clearest first, and otherwise by lot."""
    pictures = targets.values("object__picture")
    things = Object.objects.filter(picture__in=pictures, crowd=False).select_related("picture").defer("mask")
    scenes, by_id = defaultdict(list), {thing.pk: thing for thing in things}
    for thing in by_id.values():
        scenes[thing.picture_id].append(thing)
    described: dict[int, dict[int, Described]] = defaultdict(dict)
    references = Reference.objects.filter(target__in=targets).order_by("id")
    for key, ref_id, about, text in references.values_list(
        "target", "target__source_id", "target__object", "text"
    ):
        if about in by_id and by_id[about].picture_id not in taken and text.strip():
            thing = by_id[about]
            each = described[thing.picture_id].setdefault(key, Described(key, ref_id, thing, []))
            each.texts.append(as_shown(text))
    best = [
        min(_ranked(design, list(each.values()), scenes[picture]), default=None)
        for picture, each in described.items()
    ]
    return [known for *_, known in sorted(filter(None, best))]


def _ranked(
    design: Task, described: list[Described], scene: list[Object]
) -> Iterator[tuple[int, bytes, Known]]:
    for target in described:
        if target.ref_id in design.dropped or not _stands_clear(design, target.thing, scene):
            continue
        rivals = [each for each in described if each.thing is not target.thing]
        foreign = [text for rival in rivals for text in rival.texts]
        own = _telling(target.texts, foreign)
        lenders = [rival for rival in rivals if rival.ref_id not in design.dropped]
        false = {text: n for rival in lenders for text, n in _telling(rival.texts, target.texts).items()}
        draw = lot(design.seed, "known", target.ref_id)
        for true in sorted(design.true_counts, key=lambda n: lot(draw.hex(), n)):
            chosen = _clearest(own, true, draw) + _clearest(false, design.texts_in_all - true, draw)
            if len(chosen) == design.texts_in_all:
                texts = sorted(chosen)
                known = Known(target.id, target.thing.picture_id, texts, [text in own for text in texts])
                yield -min((own | false)[text] for text in texts), draw, known
                break


def _telling(texts: list[str], foreign: list[str]) -> dict[str, int]:
    """Score each inoffensive text with a word that `foreign` lacks: 2 if another text has it too, else 1."""
    elsewhere = _words(foreign)
    return {
        text: 1 + bool(telling & _words(texts[:index] + texts[index + 1 :]))
        for index, text in enumerate(texts)
        if (telling := _words([text]) - elsewhere) and not offensive_in(text)
    }


def _words(texts: list[str]) -> set[str]:
    return words_of(" ".join(texts)) - {"a", "an", "the"}


def _clearest(scores: dict[str, int], count: int, draw: bytes) -> list[str]:
    return sorted(scores, key=lambda text: (-scores[text], lot(draw.hex(), text)))[:count]


def _stands_clear(design: Task, thing: Object, scene: list[Object]) -> bool:
    confusable = design.confusable(thing, [other for other in scene if other is not thing])
    return min(thing.box[2:]) >= SMALLEST_SIDE and all(iou(thing.box, box) < CHECK_IOU for box in confusable)
