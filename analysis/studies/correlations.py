"""How well each automatic score agrees with the workers."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.scores.registry import METRICS, metric_named
from analysis.stats.correlation import Correlations
from analysis.studies.common_tables import CROWD_NOTE
from analysis.studies.measures import Measure, Splits, coded, distinct, once, some
from analysis.studies.record import Record
from analysis.tables import Table, number, span

FIELDS = ["score", "measure", "n", "rho", "low", "high", "systems", "system_rho"]
FEWEST_SYSTEMS = 3


def correlations(rows: pd.DataFrame, measures: list[Measure]) -> list[dict[str, Any]]:
    """Correlate each measure with every score that some counted stimulus has."""
    results = []
    system = pd.factorize(rows["system"])[0]
    # An export that was made before a metric was added lacks its column.
    scores = [name for name in METRICS if name in rows]
    numbers = coded(rows.assign(system=system), ["system", *scores, *(each.column for each in measures)])
    for score in scores:
        scored = some(numbers, ~np.isnan(numbers[score]))
        judgments = once(scored)
        if not (n := distinct(judgments["stimulus"])):
            continue
        correlation = Correlations(*(judgments[name] for name in (score, "stimulus", "image_id", "worker")))
        means = pd.DataFrame(scored).groupby("system").mean().round(9)
        for measure in measures:
            rho, interval = correlation.to(judgments[measure.column])
            overall = means[[score, measure.column]].corr("spearman", FEWEST_SYSTEMS).iloc[0, 1]
            results.append(
                dict(zip(FIELDS, (score, measure.name, n, rho, *interval, len(means), overall), strict=True))
            )
    return results


def correlation_table(splits: Splits, measures: list[Measure], record: Record) -> Table:
    labels = {measure.name: measure.label for measure in measures}
    data = [{"split": split} | row for split, results in splits.items() for row in results["correlations"]]
    shown = [
        (row["split"], metric_named(row["score"]).label, labels[row["measure"]], *_numbers(row))
        for row in data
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
    return Table("correlations", title, *frames, 3, notes)


def _numbers(row: dict[str, Any]) -> list[str]:
    interval = span(row["low"], row["high"])
    return [str(row["n"]), number(row["rho"]), interval, str(row["systems"]), number(row["system_rho"])]
