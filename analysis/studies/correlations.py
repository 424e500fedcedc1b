"""How well each automatic score agrees with the workers."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.scores.model_scores import columns_among
from analysis.scores.registry import METRICS, metric_named
from analysis.stats.correlation import Correlations
from analysis.studies.common_tables import CROWD_NOTE
from analysis.studies.measures import Measure, Row, Rows, Splits, coded, distinct, once, some
from analysis.studies.model_agreement import notes_on, reranked_by, scores_in
from analysis.studies.record import Record
from analysis.tables import Table, number, span

FIELDS = ["score", "measure", "n", "rho", "low", "high", "systems", "system_rho"]
FEWEST_SYSTEMS = 3
BESIDE = "cider"
"""The metric that a model's score is set beside, on the same stimuli."""


def correlations(rows: pd.DataFrame, measures: list[Measure]) -> list[dict[str, Any]]:
    """Correlate each measure with every score that some counted stimulus has."""
    system = pd.factorize(rows["system"])[0]
    # An export that was made before a metric was added lacks its column.
    scores, by_models = [name for name in METRICS if name in rows], columns_among(rows.columns)
    columns = ["system", *scores, *by_models, *(each.column for each in measures)]
    numbers = coded(rows.assign(system=system), columns)
    results = [row for score in scores for row in _of_score(numbers, score, measures)]
    for score in by_models:
        both = some(numbers, ~np.isnan(numbers[score] + numbers[BESIDE]))
        beside = {row["measure"]: row["rho"] for row in _of_score(both, BESIDE, measures)}
        own = _of_score(both if beside else numbers, score, measures)
        results += [row | {"cider_rho": beside.get(row["measure"], np.nan)} for row in own]
    return results


def _of_score(numbers: Rows, score: str, measures: list[Measure]) -> list[Row]:
    scored = some(numbers, ~np.isnan(numbers[score]))
    judgments = once(scored)
    if not (n := distinct(judgments["stimulus"])):
        return []
    correlation = Correlations(*(judgments[name] for name in (score, "stimulus", "image_id", "worker")))
    means, results = pd.DataFrame(scored).groupby("system").mean().round(9), []
    for measure in measures:
        rho, interval = correlation.to(judgments[measure.column])
        overall = means[[score, measure.column]].corr("spearman", FEWEST_SYSTEMS).iloc[0, 1]
        values = (score, measure.name, n, rho, *interval, len(means), overall)
        results.append(dict(zip(FIELDS, values, strict=True)))
    return results


def _label(score: str, record: Record) -> str:
    if (model := scores_in(record).get(score)) is None:
        return metric_named(score).label
    reranked = reranked_by(model, record)
    return model.label + f", which reranked {' and '.join(reranked)}" * bool(reranked)


def correlation_table(splits: Splits, measures: list[Measure], record: Record) -> Table:
    labels = {measure.name: measure.label for measure in measures}
    data = [{"split": split} | row for split, results in splits.items() for row in results["correlations"]]
    shown = [
        (row["split"], _label(row["score"], record), labels[row["measure"]], *_numbers(row)) for row in data
    ]
    header = ["Split", "Score", "Human measure", "n", "Rho", "95% interval", "Systems", "Rho of systems"]
    notes = [
        "Spearman's rho between a stimulus's score and its mean judgment; n counts stimuli.",
        f"Intervals {CROWD_NOTE}.",
        "Rho of systems compares their means, and is only descriptive. Human references are not scored.",
        *record.task.score_notes,
        *record.study["score_notes"],
    ]
    title = "Automatic scores against human judgments"
    frames = pd.DataFrame(data, columns=["split", *FIELDS]), pd.DataFrame(shown, columns=header)
    if scores_in(record):
        beside = [row.get("cider_rho", np.nan) for row in data]
        frames[0]["cider_rho"], frames[1]["CIDEr's rho"] = beside, list(map(number, beside))
        notes += ["A model's rho is of the stimuli that have CIDEr too, if any do, as is CIDEr's beside it."]
        notes += notes_on(record)
    return Table("correlations", title, *frames, 3, notes)


def _numbers(row: dict[str, Any]) -> list[str]:
    interval = span(row["low"], row["high"])
    return [str(row["n"]), number(row["rho"]), interval, str(row["systems"]), number(row["system_rho"])]
