"""Deciding a look: whether a study goes on, has found a difference, or gives up."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.digests import digest_of
from analysis.stats.differences import margins
from analysis.stats.families import holm, holm_levels
from analysis.stats.sequential import Boundaries, Outcome
from analysis.studies.comparisons import NOMINAL, families_of
from analysis.studies.measures import Measure, Row
from analysis.studies.record import Record
from analysis.tables import jsonable


class Decision(NamedTuple):
    outcome: Outcome
    judgments: int
    digest: str
    """Of the judgments that it rests on."""
    comparisons: list[Row]
    """Each split's pairs on the main measure, as `decide_on` gives them, with None for what is undefined."""


def decide(record: Record, look: int) -> Decision:
    """Apply the study's frozen thresholds to the judgments of its first wave's first `look` parts."""
    return _decision(record, _judged_through(record, look), look)


def decide_on(
    splits: Mapping[str, pd.DataFrame],
    measure: Measure,
    systems: Sequence[str],
    rule: tuple[int, int],
    boundaries: Boundaries,
    look: int,
) -> tuple[Outcome, list[Row]]:
    """Decide a look from each split's judgments so far, which are as `compare_judgments` takes them.

    A pair differs if `p_nominal_holm` is under the look's threshold, which is when its `difference` is
    further from 0 than `margin`. It is given up if its `difference` is nearer to 0 than `futility_margin`.
    """
    level, futility, pairs = boundaries.difference[look - 1], boundaries.futility[look - 1], []
    for split, rows in splits.items():
        (family,) = families_of(rows, [measure], systems, rule)
        p, differences = family.p, family.differences
        columns = {
            "p_nominal": p,
            "p_nominal_holm": holm(p),
            "margin": margins(differences, holm_levels(p, level)),
            "futility_margin": margins(differences, futility) if futility < 1 else np.zeros(len(p)),
        }
        pairs += [{"split": split} | row for row in family.rows(columns)]
    return boundaries.outcome(look, *([pair[key] for pair in pairs] for key in NOMINAL)), pairs


def sequential_of(record: Record) -> Row | None:
    """Give the report's `sequential`. Each stored decision has `today`, if its judgments have changed."""
    if not (stopping := record.stopping):
        return None
    # Decisions follow the frozen rules, also in a sensitivity check.
    frozen = replace(record, changes={}) if record.changes else record
    rows, history = frozen.task.judged(frozen), []
    for look, stored in enumerate(stopping.decisions, 1):
        levels = {"threshold": stopping.rule.difference[look - 1]}
        levels["futility_threshold"] = stopping.rule.futility[look - 1]
        then = rows[rows["part"] <= look] if "part" in rows else rows
        history.append({**stored, **levels, "today": _today(frozen, then, stored, levels["threshold"])})
    return {
        "looks": stopping.looks,
        "look": stopping.look,
        "planned_judgments": record.counts["slots"],
        "stopped": stopping.stopped,
        "ended": stopping.has_ended,
        "description": stopping.said(),
        "history": history,
    }


def warnings_on(sequential: Row | None) -> list[str]:
    """Say whether exclusions or erasures have changed what the stored decisions rested on."""
    changed = [each for each in sequential["history"] if each["today"]] if sequential else []
    other = [str(each["look"]) for each in changed if not each["today"]["same"]]
    start = "CHANGED: exclusions or erasures have changed the judgments behind a stored decision."
    if other:
        return [
            f"{start} Today's would have decided otherwise at look {' and '.join(other)}. The decision "
            "stands, but the results are from today's judgments."
        ]
    is_latest = sequential and changed and changed[-1]["look"] == sequential["look"]
    return [f"{start} The results are from today's, which would have decided the same."] if is_latest else []


def _today(record: Record, rows: pd.DataFrame, stored: Mapping[str, Any], threshold: float) -> Row | None:
    if _fingerprint(record, rows)[1] == stored["digest"]:
        return None
    today = _decision(record, rows, stored["look"])
    wins = [_wins(pairs, threshold) for pairs in (today.comparisons, stored["comparisons"])]
    is_same = today.outcome == stored["outcome"] and (today.outcome == "continue" or wins[0] == wins[1])
    return today._asdict() | {"same": is_same}


def _wins(pairs: Sequence[Row], threshold: float) -> set[tuple[str, str, str, bool]]:
    clear = [
        pair for pair in pairs if pair["p_nominal_holm"] is not None and pair["p_nominal_holm"] < threshold
    ]
    return {(pair["split"], pair["a"], pair["b"], pair["difference"] > 0) for pair in clear}


def _judged_through(record: Record, look: int) -> pd.DataFrame:
    read = record.subset(record.portion("wave").eq(1) & record.portion("part").le(look))
    return record.task.judged(read)


def _decision(record: Record, rows: pd.DataFrame, look: int) -> Decision:
    task, boundaries = record.task, Boundaries(**record.study["boundaries"])
    main, design = task.main, task.design
    having = task.having(rows, main)
    splits = {name: having[having["split"] == name] for name in design["splits"]}
    outcome, pairs = decide_on(splits, main, design["systems"], task.quorum, boundaries, look)
    return Decision(outcome, *_fingerprint(record, rows), jsonable(pairs))


def _fingerprint(record: Record, rows: pd.DataFrame) -> tuple[int, str]:
    """Count and digest who judged what, and how. No name is in it, and a later wave renumbers nothing."""
    main = record.task.main
    given = record.task.voted(rows)[["stimulus", "worker", main.votes or main.column]]
    given = given.drop_duplicates(["stimulus", "worker"])
    return len(given), digest_of(given)
