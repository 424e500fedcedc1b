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
from evalsite.errors import InputError
from evalsite.studies.models import Stimulus
from evalsite.studies.tasks.base import Task
from evalsite.studies.tasks.locate import CHECK_IOU

POOL = 5
"""Assignments' worth of checks, so that one bad reference meets few workers and answers are hard to share."""

SMALLEST_SIDE = 16
CENTRE_BOXES = (1, 3 / 4, 1 / 2, 1 / 3)
"""As shares of the picture's sides. None of them may pass a check."""
LEAST_SHARE = 1 / 3
"""Of a set that is the target's own, and that is not, so that one answer to everything fails."""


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


def draw_known(design: Task, dataset: Dataset, own: Collection[int], held_only: bool = True) -> list[Known]:
    """The practice rounds and the pool of checks, each on a picture of its own that is not among `own`."""
    checks = design.checks * min(design.assignments_per_worker, math.ceil(len(own) / design.batch))
    needed = design.practice + checks
    if not needed:
        return []
    pictured = dataset.targets.exclude(object__picture__file="") if held_only else dataset.targets.all()
    found = _best_of_each_picture(design, pictured.filter(split__in=design.splits), own)
    if len(found) < needed:
        # Another split's pictures may look different, which could give a check away.
        taken = {*own, *(each.picture for each in found)}
        further = _best_of_each_picture(design, pictured.exclude(split__in=design.splits), taken)
        found += further[: needed - len(found)]
    if len(found) < needed:
        fit = (
            "a described object that stands clear of the centre and of others of its kind"
            if design.texts_shown == 1
            else f"enough references, of an object and of others, to mix a set of {design.texts_shown}"
        )
        raise InputError(
            f"practice = {design.practice} and checks = {design.checks} need {needed:,} spare pictures, "
            f"and {dataset} has {len(found):,}. A spare picture is not one of the study's {len(own):,}, "
            f"and has {fit}. Lower practice, checks or targets."
        )
    practice = [each._replace(role=Stimulus.Role.PRACTICE) for each in found[: design.practice]]
    return practice + found[design.practice :][: max(POOL * design.checks, 2 * checks)]


def _best_of_each_picture(design: Task, targets: QuerySet[Target], taken: Collection[int]) -> list[Known]:
    """The clearest first, and otherwise by lot."""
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
            each.texts.append(" ".join(text.split()))
    best = [
        min(_ranked(design, list(each.values()), scenes[picture]), default=None)
        for picture, each in described.items()
    ]
    return [known for *_, known in sorted(filter(None, best))]


def _ranked(
    design: Task, described: list[Described], scene: list[Object]
) -> Iterator[tuple[int, bytes, Known]]:
    for target in described:
        if target.ref_id in design.dropped:
            continue
        if not _stands_clear(target.thing, scene, marked=design.texts_shown > 1):
            continue
        rivals = [each for each in described if each.thing is not target.thing]
        foreign = [text for rival in rivals for text in rival.texts]
        own = _telling(target.texts, foreign)
        lenders = [rival for rival in rivals if rival.ref_id not in design.dropped]
        false = {text: n for rival in lenders for text, n in _telling(rival.texts, target.texts).items()}
        draw = lot(design.seed, "known", target.ref_id)
        for true in sorted(_mixes(design.texts_shown), key=lambda n: lot(draw.hex(), n)):
            chosen = _clearest(own, true, draw) + _clearest(false, design.texts_shown - true, draw)
            if len(chosen) == design.texts_shown:
                texts = sorted(chosen)
                known = Known(target.id, target.thing.picture_id, texts, [text in own for text in texts])
                yield -min((own | false)[text] for text in texts), draw, known
                break


def _mixes(size: int) -> list[int]:
    """How many of a stimulus's texts may be the target's own."""
    return [1] if size == 1 else [n for n in range(size) if min(n, size - n) / size >= LEAST_SHARE]


def _telling(texts: list[str], foreign: list[str]) -> dict[str, int]:
    """Each inoffensive text with a word that `foreign` lacks: 2 if another of `texts` has it too, else 1."""
    elsewhere = _words(foreign)
    return {
        text: 1 + bool(telling & _words(texts[:index] + texts[index + 1 :]))
        for index, text in enumerate(texts)
        if (telling := _words([text]) - elsewhere) and not offensive_in(text)
    }


def _words(texts: list[str]) -> set[str]:
    return set(" ".join(texts).lower().split()) - {"a", "an", "the"}


def _clearest(scores: dict[str, int], count: int, draw: bytes) -> list[str]:
    return sorted(scores, key=lambda text: (-scores[text], lot(draw.hex(), text)))[:count]


def _stands_clear(thing: Object, scene: list[Object], *, marked: bool) -> bool:
    """A mark must not seem to be on any other object. A drawn box must not pass by luck."""
    confusable = [o.box for o in scene if o is not thing and (marked or o.category == thing.category)]
    if not marked:
        width, height = thing.picture.width, thing.picture.height
        confusable += [
            [width * (1 - s) / 2, height * (1 - s) / 2, width * s, height * s] for s in CENTRE_BOXES
        ]
    return min(thing.box[2:]) >= SMALLEST_SIDE and all(iou(thing.box, box) < CHECK_IOU for box in confusable)
