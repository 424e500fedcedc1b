"""Deleting texts that their author has withdrawn from a dataset, and recognising copies of them later."""

import hashlib
from collections import Counter, defaultdict

from django.db.models import F, QuerySet

from evalsite.corpus.models import HUMAN, Dataset, ErasedText, Expression, Reference

PLACEHOLDER = "[erased]"
"""What stands for an erased text or word wherever its place must be kept."""


def erase_references(references: QuerySet[Reference]) -> set[Dataset]:
    """Returns the datasets that have changed. A target stays, even if it is left without references."""
    traces = [
        ErasedText(dataset_id=dataset, target_id=target, system=HUMAN)
        for dataset, target in references.values_list("target__dataset", "target")
    ]
    references.delete()
    return _note(traces)


def erase_expressions(expressions: QuerySet[Expression]) -> set[Dataset]:
    """Returns the datasets that have changed. The rest of a set moves up."""
    traces = []
    for each in expressions.select_related("system").order_by("-position"):
        each.delete()
        later = each.system.expressions.filter(target=each.target_id, position__gt=each.position)
        # One at a time, since no two may share a position even for a moment.
        for key in later.order_by("position").values_list("pk", flat=True):
            Expression.objects.filter(pk=key).update(position=F("position") - 1)
        system = each.system
        traces.append(ErasedText(dataset_id=system.dataset_id, target_id=each.target_id, system=system.name))
    return _note(traces)


def _note(traces: list[ErasedText]) -> set[Dataset]:
    """A new fingerprint outdates whatever was computed from the dataset."""
    ErasedText.objects.bulk_create(traces)
    datasets = set(Dataset.objects.filter(pk__in={each.dataset_id for each in traces}))
    for dataset in datasets:
        dataset.fingerprint = hashlib.sha256(f"{dataset.fingerprint} less some".encode()).hexdigest()
        dataset.save(update_fields=["fingerprint"])
    return datasets


def erased_from(dataset: Dataset) -> str:
    """A sentence on what the dataset has lost, or nothing."""
    counts = Counter(dataset.erased_texts.order_by("system").values_list("system", flat=True))
    parts = [
        f"{'references' if system == HUMAN else f'expressions of {system}'} ({count:,})"
        for system, count in counts.items()
    ]
    return f"Erased from {dataset}, as players withdrew them: {', '.join(parts)}." if parts else ""


class Losses:
    """Tells whether a text that was copied from a dataset has been erased there since.

    Erased texts are kept nowhere, so it is one that its system no longer has in a picture where it lost one.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._places = set(dataset.erased_texts.values_list("system", "target__object__picture"))
        self.pictures = {picture for _, picture in self._places}
        self._left: dict[tuple[str, int], set[str]] = defaultdict(set)
        picture = "target__object__picture"
        there = {f"{picture}__in": self.pictures}
        for key, text in Reference.objects.filter(**there).values_list(picture, "text"):
            self._left[HUMAN, key].add(" ".join(text.split()))
        outputs = Expression.objects.filter(**there).values_list("system__name", picture, "text")
        for system, key, text in outputs:
            self._left[system, key].add(" ".join(text.split()))

    def include(self, text: str, system: str, picture: int) -> bool:
        place = system, picture
        return place in self._places and " ".join(text.split()) not in self._left[place]
