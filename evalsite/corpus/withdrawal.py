"""Deleting texts that their author has withdrawn from a dataset, and recognising copies of them later."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import F, QuerySet

from evalsite.corpus.expression_scores import forget_texts, spaced
from evalsite.corpus.models import HUMAN, Dataset, ErasedText, Expression, Reference

PICTURE = "target__object__picture"


class Lost(NamedTuple):
    """A text that is being erased. Its words are kept only in memory, to find its frozen copies by."""

    dataset: int
    system: str
    picture: int
    text: str


def erase_references(references: QuerySet[Reference]) -> list[Lost]:
    """Delete these references. A target stays, even if it is left without any."""
    traces, lost = [], []
    rows = references.values_list("pk", "target__dataset", "target", PICTURE, "text")
    for key, dataset, target, picture, text in rows:
        traces.append(ErasedText(dataset_id=dataset, target_id=target, system=HUMAN, row=key))
        lost.append(Lost(dataset, HUMAN, picture, text))
    references.delete()
    _note(traces, lost)
    return lost


def erase_expressions(expressions: QuerySet[Expression]) -> list[Lost]:
    """Delete these expressions. The rest of a set moves up."""
    traces, lost = [], []
    for each in expressions.select_related("system", "target__object").order_by("-position"):
        dataset, system = each.system.dataset_id, each.system.name
        traces.append(ErasedText(dataset_id=dataset, target=each.target, system=system, row=each.pk))
        lost.append(Lost(dataset, system, each.target.object.picture_id, each.text))
        each.delete()
        later = each.system.expressions.filter(target=each.target_id, position__gt=each.position)
        # One at a time, since no two may share a position even for a moment.
        for key in later.order_by("position").values_list("pk", flat=True):
            Expression.objects.filter(pk=key).update(position=F("position") - 1)
    _note(traces, lost)
    return lost


def _note(traces: list[ErasedText], lost: list[Lost]) -> None:
    """A new fingerprint outdates whatever was computed from the dataset."""
    ErasedText.objects.bulk_create(traces)
    for dataset in Dataset.objects.filter(pk__in={each.dataset_id for each in traces}):
        dataset.fingerprint = hashlib.sha256(f"{dataset.fingerprint} less some".encode()).hexdigest()
        dataset.save(update_fields=["fingerprint"])
        pairs = zip(traces, lost, strict=True)
        forget_texts(dataset.pk, [(a.target_id, b.text) for a, b in pairs if b.dataset == dataset.pk])


def datasets_of(lost: Iterable[Lost]) -> QuerySet[Dataset]:
    return Dataset.objects.filter(pk__in={each.dataset for each in lost}).order_by("name")


def erased_from(dataset: Dataset) -> str:
    """A sentence on what the dataset has lost, or nothing."""
    counts = Counter(dataset.erased_texts.order_by("system").values_list("system", flat=True))
    parts = [
        f"{'references' if system == HUMAN else f'expressions of {system}'} ({count:,})"
        for system, count in counts.items()
    ]
    return f"Erased from {dataset}, as players withdrew them: {', '.join(parts)}." if parts else ""


class Losses:
    """Tells whether a text that a study or a game froze from a dataset has been erased there since.

    A text that is missing where its system has lost one was erased, if it is a reference or was `just_drawn`.
    Otherwise the system's text may have been replaced, so its words must be among those being `lost`.
    """

    def __init__(self, dataset: Dataset, lost: Iterable[Lost] = (), *, just_drawn: bool = False) -> None:
        self._lost = {(e.system, e.picture, spaced(e.text)) for e in lost if e.dataset == dataset.pk}
        self._just_drawn = just_drawn
        self._places = set(dataset.erased_texts.values_list("system", PICTURE))
        self._places |= {(system, picture) for system, picture, _ in self._lost}
        self.pictures = {picture for _, picture in self._places}
        self._left: dict[tuple[str, int], set[str]] = defaultdict(set)
        there = {f"{PICTURE}__in": self.pictures}
        for key, text in Reference.objects.filter(**there).values_list(PICTURE, "text"):
            self._left[HUMAN, key].add(spaced(text))
        outputs = Expression.objects.filter(**there).values_list("system__name", PICTURE, "text")
        for system, key, text in outputs:
            self._left[system, key].add(spaced(text))

    def include(self, text: str, systems: Collection[str], picture: int) -> bool:
        """All the `systems` that wrote the text must have lost it, since otherwise it is another's own."""
        text, places = spaced(text), [(system, picture) for system in systems]
        return all(place in self._places and text not in self._left[place] for place in places) and (
            self._just_drawn or HUMAN in systems or any((*place, text) in self._lost for place in places)
        )
