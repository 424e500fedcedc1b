"""Reading a study out of the database as plain data."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from analysis.scores.measuring import METRICS
from analysis.studies import Record
from evalsite.corpus.models import HUMAN
from evalsite.reports.answers import WHO as WHO
from evalsite.reports.answers import answers_to
from evalsite.reports.columns import BOX, COLUMNS, Columns
from evalsite.reports.frames import frame_of
from evalsite.reports.key_order import in_order
from evalsite.reports.shown import Shown, shown_in
from evalsite.reports.snapshot import snapshot
from evalsite.reports.stimulus_scores import Scores, score_stimuli
from evalsite.studies.exclusions import exclusions_of
from evalsite.studies.lifecycle import require_opened
from evalsite.studies.models import Exclusion, Study
from evalsite.studies.questions import Question
from evalsite.studies.rules import rules_in_words
from evalsite.studies.tasks import TASKS, task_of

REASONS = ("excluded", "late", "unfinished")
WHAT = ["study", "simulated", "stimulus", "split", "ref_id", "image_id"]
ABOUT_TARGET = ["category", "same_type_distractors", "image_width", "image_height"]
ABOUT_TARGET += [f"target_{side}" for side in BOX]


class Collected(NamedTuple):
    record: Record
    uncounted: pd.DataFrame
    """Answers that are stored but do not count, each with its `reason`."""


class Stimuli(NamedTuple):
    """The part of a study that workers cannot change."""

    shown: list[Shown]
    by_system: pd.DataFrame
    score_notes: list[str]


def collect(study: Study, *, meteor: bool = False, scored: bool = True) -> Collected:
    return with_answers(study, stimuli_of(study, meteor=meteor, scored=scored))


def stimuli_of(study: Study, *, meteor: bool = False, scored: bool = True) -> Stimuli:
    require_opened(study)
    shown = shown_in(study)
    scores, notes = score_stimuli(study, shown if scored else [], meteor)
    names = [*WHAT, "system", "decoder", *_columns(study).stimulus, *ABOUT_TARGET, *METRICS]
    return Stimuli(shown, frame_of(_by_system(study, shown, scores), dict.fromkeys(names)), notes)


def with_answers(study: Study, stimuli: Stimuli) -> Collected:
    columns = _columns(study)
    with snapshot():
        answers = answers_to(study, stimuli.shown, columns)
        state = Study.objects.values_list("state", flat=True).get(pk=study.pk)
        exclusions, screening = exclusions_of(study), _screening(study)
    counts = answers["reason"].value_counts()
    facts = {
        "design": in_order(study.design, [*TASKS[study.design["task"]].model_fields, *Question.model_fields]),
        "digest": study.digest,
        "state": state,
        "simulated": study.simulated,
        "notes": study.notes,
        "origins": in_order(study.origins),
        "score_notes": stimuli.score_notes,
        "uncounted": {reason: int(counts.get(reason, 0)) for reason in REASONS},
        "exclusions": exclusions,
        # Not among `uncounted`, where an older reader would fail on a reason that it does not know.
        "unconfirmed": int(counts.get("unconfirmed", 0)),
        "screening": screening,
    }
    once = stimuli.by_system.drop_duplicates("stimulus")
    once = once.assign(systems=[" | ".join(each.systems) for each in stimuli.shown])
    once = once[[*WHAT, "systems", *columns.stimulus]]

    def described(rows: pd.DataFrame) -> pd.DataFrame:
        what = once.iloc[rows["stimulus"] - 1].set_axis(rows.index)
        return pd.concat([what, rows.drop(columns="stimulus")], axis=1)

    counted = answers["reason"].isna()
    judgments = described(answers[counted].drop(columns="reason").reset_index(drop=True))
    return Collected(Record(facts, stimuli.by_system, judgments), described(answers[~counted]))


def _columns(study: Study) -> Columns:
    return COLUMNS[study.design["task"]](study.design)


def _by_system(study: Study, shown: Sequence[Shown], scores: Scores) -> Iterator[list[Any]]:
    # Numbered within the study, so that an export does not depend on what else the database holds.
    for number, (key, target, texts, systems) in enumerate(shown, start=1):
        alike = sum(other["category"] == target.category for other in target.others)
        for system in systems:
            own = {} if system == HUMAN else scores.get(key, {})
            yield [
                *(study.name, study.simulated, number, target.split, target.ref_id, target.image_id),
                *(system, study.origins.get(system, {}).get("decoder", ""), *texts),
                *(target.category, alike, target.width, target.height, *target.box),
                *(own.get(metric, math.nan) for metric in METRICS),
            ]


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
