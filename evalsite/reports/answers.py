"""A study's stored answers as a table, with a row for each trial."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django.db.models import F, Max, QuerySet, Sum
from django.db.models.lookups import IsNull

from analysis.tasks import results_of
from evalsite.crowd.names import pseudonym
from evalsite.reports.frames import as_text, frame_of
from evalsite.reports.stimuli import Stimuli, repeat_slots
from evalsite.studies.models import Answer, Stimulus, Study, Trial
from evalsite.studies.roster import Roster

STEP = {"trial": "int64", "kind": "str", "data": "str", "seconds": "float64", "at": "str"}
TRIAL = dict.fromkeys(["trial", "stimulus", "worker", "assignment", "position"], "int64")


class Mark(NamedTuple):
    """How far a study's answers have got. None is ever changed, so this tells of any that come or go."""

    answers: int
    last: int
    """The primary key of the last one."""
    last_at: str
    """Its time, since keys are used again after a backup is restored."""


class Answers(NamedTuple):
    """What workers sent up to a mark. It can be kept, and added to later."""

    rows: pd.DataFrame
    """By primary key of the trial. `stimulus` counts from 1, and `worker` is a primary key."""
    mark: Mark


def mark_of(study: Study) -> Mark:
    count = Trial.objects.filter(worker__study=study).aggregate(count=Sum("answered", default=0))["count"]
    last = Answer.objects.filter(trial__worker__study=study).aggregate(key=Max("pk", default=0))["key"]
    return Mark(count, last, _time_of(last))


def answers_to(study: Study, stimuli: Stimuli, mark: Mark, earlier: Answers | None = None) -> Answers:
    """Read the answers within the snapshot of `mark`. If `earlier` still holds, read only later trials."""
    if earlier and _time_of(earlier.mark.last) == earlier.mark.last_at:
        since = Answer.objects.filter(pk__gt=earlier.mark.last)
        trials = Trial.objects.filter(pk__in=since.values("trial"), worker__study=study)
        # The counts do not add up if an earlier answer was erased.
        if earlier.mark.answers + since.filter(trial__in=trials).count() == mark.answers:
            new = _read(study, stimuli, trials)
            return _sorted(pd.concat([earlier.rows.drop(new.index, errors="ignore"), new]), mark)
    return _sorted(_read(study, stimuli, Trial.objects.filter(worker__study=study)), mark)


def _time_of(answer: int) -> str:
    return Answer.objects.filter(pk=answer).values_list(as_text("created_at"), flat=True).first() or ""


def _sorted(rows: pd.DataFrame, mark: Mark) -> Answers:
    return Answers(rows.take(np.lexsort([rows.index.to_numpy(), rows["stimulus"].to_numpy()])), mark)


def _read(study: Study, stimuli: Stimuli, trials: QuerySet[Trial]) -> pd.DataFrame:
    trials = trials.filter(stimulus__role=Stimulus.Role.JUDGED, answered__gt=0)
    task = results_of(study.design)
    who = trials.values_list(
        "pk", "stimulus", "worker", "assignment__number", "position", IsNull(F("finished_at"), True)
    )
    rows = frame_of(who.iterator(), TRIAL | {"unfinished": "bool"}).set_index("trial")
    sent = Answer.objects.filter(trial__in=trials).values_list(
        "trial", "kind", as_text("data"), "seconds", as_text("created_at")
    )
    steps = frame_of(sent.iterator(), STEP).set_index("trial")
    each = {kind: steps[steps["kind"] == kind].reindex(rows.index) for kind in task.steps}
    rows["stimulus"] = np.searchsorted(stimuli.keys, rows["stimulus"]) + 1
    first, *later = each.values()
    at = first["at"]
    for step in later:
        at = step["at"].fillna(at)
    given = task.columns(
        stimuli.scenes, rows["stimulus"].to_numpy() - 1, {k: s["data"] for k, s in each.items()}
    )
    return rows.assign(
        answered_at=at.str.slice(0, 19).str.replace(" ", "T") + "+00:00",
        **given,
        **{task.seconds: _seconds(first, trials)},
    )


def _seconds(first: pd.DataFrame, trials: QuerySet[Trial]) -> "pd.Series[float]":
    """Time each step by the browser's clock, which leaves out loading, or else by the server's."""
    seconds = first["seconds"]
    if len(untimed := first["at"][seconds.isna()]):
        times = trials.filter(answers__seconds=None).values_list("pk", as_text("shown_at")).distinct()
        shown = frame_of(times.iterator(), {"trial": "int64", "at": "str"}).set_index("trial")["at"]
        began, ended = (pd.to_datetime(at, format="ISO8601", utc=True) for at in (shown, untimed))
        seconds = seconds.fillna((ended - began).dt.total_seconds())
    # NumPy would round a half differently.
    return pd.Series([round(each, 3) for each in seconds.tolist()], seconds.index, float)


def with_reasons(study: Study, answers: Answers, roster: Roster) -> pd.DataFrame:
    """Put the rows under pseudonyms, and give a `reason` to each that is no judgment."""
    rows, workers = answers.rows, roster.workers
    worker = pd.Index([each.pk for each in workers]).get_indexer(pd.Index(rows["worker"]))
    unseated = Trial.objects.filter(worker__study=study, stimulus__role=Stimulus.Role.JUDGED, slot=None)
    dropped = (
        unseated.filter(stimulus__erased=True, stimulus__slots=None) if study.erasures else unseated.none()
    )
    applies: dict[str, Any] = {
        "erased": rows.index.isin(list(dropped.values_list("pk", flat=True))),
        "excluded": np.array([each.excluded for each in workers], dtype=bool)[worker],
        "unconfirmed": np.array([each.unconfirmed for each in workers], dtype=bool)[worker],
        "unfinished": rows["unfinished"],
        "late": rows.index.isin(list(unseated.values_list("pk", flat=True))),
    }
    reason = np.select(list(applies.values()), range(len(applies)), -1)
    names = pd.array([pseudonym(each.number, study.simulated) for each in workers], dtype=str)
    reasons = pd.array(list(applies), dtype=str).take(reason, allow_fill=True)
    if study.design.get("repeated_share"):
        repeats = repeat_slots(study).exclude(trial=None).values_list("trial", flat=True)
        rows = rows.assign(repeat=rows.index.isin(list(repeats)))
    return rows.drop(columns="unfinished").assign(worker=names.take(worker), reason=reasons)
