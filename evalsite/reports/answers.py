"""A study's stored answers as a table, with a row for each trial."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd
from pydantic_core import from_json

from evalsite.reports.columns import Columns
from evalsite.reports.frames import as_text, frame_of
from evalsite.reports.shown import Shown
from evalsite.studies.models import Answer, Stimulus, Study, pseudonym

WHO = ["worker", "assignment", "position", "answered_at"]


def answers_to(study: Study, stimuli: Sequence[Shown], columns: Columns) -> pd.DataFrame:
    """`stimulus` counts `stimuli` from 1, and `reason` is missing where the trial is a judgment."""
    types = {"stimulus": "int64"} | dict.fromkeys(WHO) | columns.answers | {columns.seconds: "float64"}
    answers = frame_of(_rows(study, stimuli, columns), types | {"reason": "object"})
    names, barred = {}, {}
    for key, number, *flags in study.workers.values_list("id", "number", "excluded", "unconfirmed"):
        names[key] = pseudonym(number, study.simulated)
        if any(flags):
            barred[key] = "excluded" if flags[0] else "unconfirmed"
    workers = answers["worker"]
    reasons = answers["reason"].mask(workers.isin(barred), workers.map(barred))
    return answers.assign(worker=workers.map(names), reason=reasons.infer_objects())


def _rows(study: Study, stimuli: Sequence[Shown], columns: Columns) -> Iterator[list[Any]]:
    numbers = {stimulus.pk: number for number, stimulus in enumerate(stimuli, start=1)}
    stored = (
        Answer.objects.filter(trial__worker__study=study, trial__stimulus__role=Stimulus.Role.JUDGED)
        .order_by("trial__stimulus", "trial", "id")
        .values_list(
            *("trial", "kind", as_text("data"), "seconds", as_text("created_at"), as_text("trial__shown_at")),
            *("trial__stimulus", "trial__worker", "trial__assignment__number", "trial__position"),
            *("trial__slot", as_text("trial__finished_at")),
        )
    )
    for _, group in groupby(stored.iterator(), itemgetter(0)):
        steps = list(group)
        stimulus, *who, slot, finished = steps[-1][6:]
        number, at = numbers[stimulus], steps[-1][4]
        given = columns.of_answers(stimuli[number - 1], {step[1]: from_json(step[2]) for step in steps})
        yield [
            *(number, *who, f"{at[:10]}T{at[11:19]}+00:00"),
            *map(given.get, columns.answers),
            _seconds(*steps[0][3:6]),
            "unfinished" if finished is None else None if slot else "late",
        ]


def _seconds(by_browser: float | None, stored_at: str, shown_at: str) -> float:
    """The browser's figure leaves out loading. Clients that send none get the server's."""
    if by_browser is not None:
        return round(by_browser, 3)
    return round((datetime.fromisoformat(stored_at) - datetime.fromisoformat(shown_at)).total_seconds(), 3)
