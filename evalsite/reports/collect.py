"""Reading a study out of the database as plain data."""

from typing import Any, NamedTuple

import pandas as pd

from analysis.studies.record import Record
from evalsite.reports.answers import Answers, answers_to, mark_of, with_reasons
from evalsite.reports.columns import with_columns
from evalsite.reports.erasures import withdrawals_of
from evalsite.reports.frames import in_order
from evalsite.reports.looks import looks_of
from evalsite.reports.snapshot import snapshot
from evalsite.reports.stimuli import Stimuli, stimuli_of
from evalsite.reports.waves import uncounted_by_wave, waves_of
from evalsite.studies.models import Exclusion, Study
from evalsite.studies.questions import question_keys
from evalsite.studies.roster import Roster, roster_of
from evalsite.studies.rules import rules_in_words
from evalsite.studies.tasks import task_class, task_of

REASONS = ("excluded", "late", "unfinished")


class Collected(NamedTuple):
    """A study at one moment."""

    record: Record
    uncounted: pd.DataFrame
    """Answers that are stored but do not count, each with its `reason`."""
    roster: Roster


def collect(study: Study, *, optional: tuple[str, ...] = (), scored: bool = True) -> Collected:
    # Scoring can take minutes, and while a snapshot lasts the database must keep every old row.
    stimuli = stimuli_of(study, optional=optional, scored=scored)
    with snapshot():
        return assembled(study, stimuli, answers_to(study, stimuli, mark_of(study)))


def assembled(study: Study, stimuli: Stimuli, answers: Answers) -> Collected:
    """Put the record together. Call this within the snapshot that the answers were read in."""
    roster = roster_of(study, answers.mark.last)
    rows = with_reasons(study, answers, roster)
    counts = rows["reason"].value_counts()
    facts = {
        "design": in_order(
            study.labelled_design, [*task_class(study.design["task"]).model_fields, *question_keys()]
        ),
        "digest": study.digest,
        "state": Study.objects.values_list("state", flat=True).get(pk=study.pk),
        "simulated": study.simulated,
        "notes": study.labelled_notes,
        "origins": in_order(study.labelled_origins),
        **study.renames,
        "score_notes": stimuli.score_notes,
        "uncounted": {reason: int(counts.get(reason, 0)) for reason in REASONS},
        "exclusions": roster.exclusions,
        # Not among `uncounted`, where an older reader would fail on a reason that it does not know.
        "unconfirmed": int(counts.get("unconfirmed", 0)),
        "screening": _screening(study),
        **withdrawals_of(study),
        **looks_of(study),
        **waves_of(study),
        **uncounted_by_wave(stimuli.by_system, rows, [*REASONS, "unconfirmed"]),
    }

    def described(some: pd.DataFrame) -> pd.DataFrame:
        parts = [stimuli.described.iloc[some["stimulus"] - 1], some.drop(columns="stimulus")]
        return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)

    counted = rows["reason"].isna()
    judgments = described(rows[counted].drop(columns="reason"))
    record = Record(facts, with_columns(stimuli.by_system, study.dataset), judgments)
    return Collected(record, described(rows[~counted]), roster)


def _screening(study: Study) -> dict[str, Any] | None:
    task = task_of(study.design)
    if not task.checks:
        return None
    exclusions = Exclusion.objects.filter(worker__study=study)
    return {
        "checks": task.checks,
        "rules": rules_in_words(task),
        "workers": study.workers.count(),
        "excluded_by_rule": exclusions.filter(by_rule=True, revoked_at=None).count(),
        "excluded_by_hand": exclusions.filter(by_rule=False, revoked_at=None).count(),
        "reinstated": exclusions.filter(by_rule=True, worker__excluded=False).count(),
    }
