"""Finished trials with their answers and times, as plain data."""

import json
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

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
    """Yield the finished ones among these trials, with those of one stimulus together."""
    # As text, since the ORM takes longer to convert JSON and times than the database takes to find them.
    texts = [Cast(field, TextField()) for field in ("data", "created_at", "trial__shown_at")]
    stored = (
        Answer.objects.filter(trial__in=trials.exclude(finished_at=None))
        .order_by("trial__stimulus", "trial", "id")
        .values_list("trial", "trial__worker", "trial__stimulus", "seconds", "kind", *texts)
    )
    for (_, worker, stimulus), steps in groupby(stored.iterator(), itemgetter(0, 1, 2)):
        *_, times, kinds, data, stored_at, shown_at = zip(*steps, strict=True)
        yield Attempt(
            worker,
            stimulus,
            dict(zip(kinds, map(json.loads, data), strict=True)),
            None if None in times else sum(times),
            (datetime.fromisoformat(stored_at[-1]) - datetime.fromisoformat(shown_at[-1])).total_seconds(),
        )
