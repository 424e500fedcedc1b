"""Finished trials with their answers and times, as plain data."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evalsite.studies.models import Answer, Trial


class Attempt(NamedTuple):
    worker: int
    stimulus: int
    answers: dict[str, Any]
    """By kind of step."""
    seconds: float | None
    """Over all its steps, if the browser gave the time of each."""
    server_seconds: float
    """From sending the first step to storing the last answer. A worker can lengthen it only by waiting."""


def attempts_in(trials: QuerySet[Trial]) -> Iterator[Attempt]:
    stored = (
        Answer.objects.filter(trial__in=trials.exclude(finished_at=None))
        .order_by("trial", "id")
        .values(
            *("trial", "kind", "data", "seconds", "created_at"),
            *("trial__worker", "trial__stimulus", "trial__shown_at"),
        )
    )
    for _, group in groupby(stored.iterator(), itemgetter("trial")):
        steps: list[Any] = list(group)
        last, times = steps[-1], [step["seconds"] for step in steps]
        yield Attempt(
            last["trial__worker"],
            last["trial__stimulus"],
            {step["kind"]: step["data"] for step in steps},
            None if None in times else sum(times),
            (last["created_at"] - last["trial__shown_at"]).total_seconds(),
        )
