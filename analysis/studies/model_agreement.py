"""How listeners and imported scores compare with a study's workers. No other result reads them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.scores.metric import averaged
from analysis.scores.model_scores import RERANKED, ModelScore
from analysis.scores.uncertainty import estimate, share_interval
from analysis.stats.intervals import crowd_interval
from analysis.studies.measures import Measure, Row, Rows, Splits, by_system, firsts, mean, some
from analysis.studies.record import Record
from analysis.tables import Table, number, percent, span

KEY = "model_scores"
FIELDS = ["score", "system", "reranked", "n", "value", "low", "high", "workers"]
FIELDS += ["agreement", "agreement_low", "agreement_high"]


def scores_in(record: Record) -> dict[str, ModelScore]:
    """Give the models' scores that the record's stimuli have, by column."""
    scores = (ModelScore(**each) for each in record.study.get(KEY, ()))
    return {each.column: each for each in scores if each.column in record.stimuli}


def reranked_by(score: ModelScore, record: Record) -> list[str]:
    origins = record.study.get("origins", {})
    return [name for name in record.systems if score.reranked(origins.get(name, {}))]


def notes_on(record: Record) -> list[str]:
    """Say what each score is, and what speaks against trusting it here."""
    notes = []
    for column, score in scores_in(record).items():
        notes += [score.note, *(score.seen[each] for each in record.design["splits"] if each in score.seen)]
        if reranked := reranked_by(score, record):
            notes.append(score.bias_warning(reranked))
        if missing := int(record.stimuli[column].isna().sum()):
            total = len(record.stimuli)
            notes.append(f"{score.title} has no result for {missing:,} of the {total:,} rows of stimuli.")
        if unreadable := record.study.get("unreadable", {}).get(column):
            notes.append(f"Misses where {score.title} named no object: {unreadable:,}.")
    return notes


def agreement_in(record: Record, rows: pd.DataFrame) -> Row:
    """Set each score beside the workers' votes on one split, system by system."""
    task, scores = record.task, scores_in(record)
    if not scores or task.is_relative:
        return {}
    systems = by_system(task.voted(rows), [task.vote.column, *scores], record.design["systems"])
    found = [
        {"score": column, "system": name, "reranked": name in reranked_by(score, record)}
        | _beside(scored, score, task.vote, is_single=len(task.texts) == 1)
        for column, score in scores.items()
        for name, own in systems.items()
        if len((scored := some(own, ~np.isnan(own[column])))[column])
    ]
    return {KEY: found}


def _beside(rows: Rows, score: ModelScore, vote: Measure, *, is_single: bool) -> Row:
    values, votes, first = rows[score.column], rows[vote.column], firsts(rows["stimulus"])
    found = estimate(averaged(values[first]), rows["image_id"][first])
    interval = share_interval(values[first], rows["image_id"][first]) if score.is_share else found.interval()
    agreement: tuple[float, ...] = (math.nan,) * 3
    if score.is_share and vote.is_share and is_single:
        same = 1 - np.abs(values - votes)
        agreement = (mean(same), *crowd_interval(same, rows["image_id"], rows["worker"], (0, 1)))
    return dict(zip(FIELDS[3:], (len(first), found.value, *interval, mean(votes), *agreement), strict=True))


def agreement_with_models(splits: Splits, record: Record) -> Table | None:
    data = [{"split": split} | row for split, results in splits.items() for row in results.get(KEY, ())]
    if not data:
        return None
    scores, vote = scores_in(record), record.task.vote
    shown = [_cells(row, scores[row["score"]], vote) for row in data]
    header = [
        "Split",
        "Score",
        "System",
        "n",
        "Model's figure",
        f"Workers' {vote.title.lower()}",
        "Same outcome",
    ]
    notes = [
        "n counts the judged stimuli that have the score, and both figures are of those. The workers' is the "
        "mean of single judgments. Same outcome is the share of judgments in which worker and model both "
        "succeeded or both failed. Brackets hold 95% intervals.",
        *notes_on(record),
    ]
    frames = pd.DataFrame(data, columns=["split", *FIELDS]), pd.DataFrame(shown, columns=header)
    return Table(KEY, "Models' scores beside the workers' judgments", *frames, 3, notes)


def _cells(row: Row, score: ModelScore, vote: Measure) -> list[str]:
    value = _with_interval(row["value"], row["low"], row["high"], score.is_share)
    same = _with_interval(row["agreement"], row["agreement_low"], row["agreement_high"], True)
    mark = f" ({RERANKED})" * row["reranked"]
    return [
        row["split"],
        score.label,
        row["system"],
        str(row["n"]),
        value + mark,
        vote.printed(row["workers"]),
        same,
    ]


def _with_interval(value: float, low: float, high: float, is_share: bool) -> str:
    interval = "" if math.isnan(low) else f" {span(low, high, share=is_share)}"
    return (percent(value) if is_share else number(value)) + interval


def summary_of(record: Record, splits: Splits) -> dict[str, Any]:
    """Describe the scores for a report's JSON, with the sentences of its write-up."""
    if not (scores := scores_in(record)):
        return {}
    listed = [
        {"score": column, "name": each.title, "kind": each.kind, "identity": each.identity or None}
        | {"reranked": reranked_by(each, record)}
        for column, each in scores.items()
    ]
    return {KEY: {"scores": listed, "notes": notes_on(record), "sentences": list(_sentences(record, splits))}}


def _sentences(record: Record, splits: Splits) -> Iterator[str]:
    vote = record.task.vote
    for column, score in scores_in(record).items():
        figures = [
            f"{number(row['rho'])} on {split} ({row['n']:,} stimuli; CIDEr {number(row['cider_rho'])})"
            for split, results in splits.items()
            for row in results["correlations"]
            if (row["score"], row["measure"]) == (column, vote.name) and pd.notna(row["rho"])
        ]
        if figures:
            yield (
                f"Spearman's rho between {score.label} and the workers' {vote.title.lower()} was "
                f"{' and '.join(figures)}; that score entered no result of the study."
            )
            yield from (score.seen[split] for split in splits if split in score.seen)
            if reranked := reranked_by(score, record):
                yield f"It, or a listener related to it, had reranked {', '.join(reranked)}."
