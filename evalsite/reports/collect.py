"""Reading a study out of the database as plain data."""

import math
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd

from analysis.scores.measuring import METRICS
from analysis.studies import Record
from evalsite.corpus.models import HUMAN
from evalsite.reports.columns import BOX, COLUMNS, Columns
from evalsite.reports.stimulus_scores import score_stimuli
from evalsite.studies.exclusions import exclusions_of
from evalsite.studies.lifecycle import require_opened
from evalsite.studies.models import Answer, Exclusion, Stimulus, Study, pseudonym
from evalsite.studies.rules import rules_in_words
from evalsite.studies.tasks import task_of

REASONS = ("excluded", "late", "unfinished")
WHO = ["worker", "assignment", "position", "answered_at"]
WHAT = ["study", "simulated", "stimulus", "split", "ref_id", "image_id"]


class Collected(NamedTuple):
    record: Record
    uncounted: pd.DataFrame
    """Answers that are stored but do not count, each with its `reason`."""


def collect(study: Study, *, meteor: bool = False, scored: bool = True) -> Collected:
    require_opened(study)
    columns = COLUMNS[study.design["task"]](study.design)
    stimuli = (
        Stimulus.objects.filter(target__study=study, role=Stimulus.Role.JUDGED)
        .select_related("target__source", "target__picture")
        .order_by("id")
    )
    # Numbered within the study, so that an export does not depend on what else the database holds.
    known = {s.pk: (s, _identity(study, s, number)) for number, s in enumerate(stimuli, start=1)}
    scores, score_notes = score_stimuli(study, list(stimuli) if scored else [], meteor)
    shown = pd.DataFrame(
        identity
        | {"system": system, "decoder": study.origins.get(system, {}).get("decoder", "")}
        | columns.of_stimulus(stimulus)
        | _about_target(stimulus)
        | (dict.fromkeys(METRICS, math.nan) if system == HUMAN or not scored else scores[stimulus.pk])
        for stimulus, identity in known.values()
        for system in stimulus.systems
    )
    answers = _answers(study, known, columns)
    counts = answers["reason"].value_counts()
    counts_as_judgment = answers["reason"].isna()
    judgments = answers[counts_as_judgment].drop(columns="reason").reset_index(drop=True)
    facts = {
        "design": study.design,
        "digest": study.digest,
        "state": study.state,
        "simulated": study.simulated,
        "notes": study.notes,
        "origins": study.origins,
        "score_notes": score_notes,
        "uncounted": {reason: int(counts.get(reason, 0)) for reason in REASONS},
        "exclusions": exclusions_of(study),
        # Not among `uncounted`, where an older reader would fail on a reason that it does not know.
        "unconfirmed": int(counts.get("unconfirmed", 0)),
        "screening": _screening(study),
    }
    return Collected(Record(facts, shown, judgments), answers[~counts_as_judgment])


def _screening(study: Study) -> dict[str, Any] | None:
    task = task_of(study.design)
    if not task.checks:
        return None
    by_rule = Exclusion.objects.filter(worker__study=study, by_rule=True)
    return {
        "checks": task.checks,
        "rules": rules_in_words(task),
        "workers": study.workers.count(),
        "excluded_by_rule": by_rule.filter(revoked_at=None).count(),
        "excluded_by_hand": Exclusion.objects.filter(
            worker__study=study, by_rule=False, revoked_at=None
        ).count(),
        "reinstated": by_rule.filter(worker__excluded=False).count(),
    }


def _identity(study: Study, stimulus: Stimulus, number: int) -> dict[str, Any]:
    target = stimulus.target
    values = (
        study.name,
        study.simulated,
        number,
        target.split,
        target.source.source_id,
        target.picture.source_id,
    )
    return dict(zip(WHAT, values, strict=True))


def _about_target(stimulus: Stimulus) -> dict[str, Any]:
    target = stimulus.target
    return {
        "category": target.category,
        "same_type_distractors": sum(other["category"] == target.category for other in target.others),
        "image_width": target.width,
        "image_height": target.height,
    } | {f"target_{side}": value for side, value in zip(BOX, target.box, strict=True)}


def _answers(
    study: Study, known: dict[int, tuple[Stimulus, dict[str, Any]]], columns: Columns
) -> pd.DataFrame:
    """One query, so that the rows agree with each other while workers go on answering."""
    stored = (
        Answer.objects.filter(trial__worker__study=study, trial__stimulus__role=Stimulus.Role.JUDGED)
        .order_by("trial__stimulus", "trial", "id")
        .values(
            *("trial", "kind", "data", "seconds", "created_at"),
            *("trial__stimulus", "trial__position", "trial__shown_at", "trial__finished_at", "trial__slot"),
            *("trial__assignment__number", "trial__worker__number", "trial__worker__excluded"),
            "trial__worker__unconfirmed",
        )
    )
    rows = []
    for _, group in groupby(stored.iterator(), itemgetter("trial")):
        steps = list(group)
        last = steps[-1]
        stimulus, identity = known[last["trial__stimulus"]]
        who = (
            pseudonym(last["trial__worker__number"], study.simulated),
            last["trial__assignment__number"],
            last["trial__position"],
            last["created_at"].isoformat(timespec="seconds"),
        )
        rows.append(
            identity
            | {"systems": " | ".join(stimulus.systems), **columns.of_stimulus(stimulus)}
            | dict(zip(WHO, who, strict=True))
            | columns.of_answers(stimulus, {step["kind"]: step["data"] for step in steps})
            | {columns.seconds: _seconds(steps[0]), "reason": _reason(last)}
        )
    names = [*WHAT, "systems", *columns.stimulus, *WHO, *columns.answers, columns.seconds, "reason"]
    return pd.DataFrame(rows, columns=names).astype(
        columns.answers | {"stimulus": "int64", columns.seconds: "float64"}
    )


def _seconds(first: Any) -> float:
    """The browser's figure leaves out loading. Clients that send none get the server's."""
    seconds = first["seconds"]
    if seconds is None:
        seconds = (first["created_at"] - first["trial__shown_at"]).total_seconds()
    return round(float(seconds), 3)


def _reason(row: Any) -> str | None:
    if row["trial__worker__excluded"]:
        return "excluded"
    if row["trial__worker__unconfirmed"]:
        return "unconfirmed"
    if row["trial__finished_at"] is None:
        return "unfinished"
    return None if row["trial__slot"] else "late"
