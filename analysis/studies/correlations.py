"""How well each automatic score agrees with the workers."""

from typing import Any

import pandas as pd

from analysis import stats
from analysis.scores.measuring import METRICS
from analysis.studies.measures import Measure
from analysis.studies.record import Record
from analysis.studies.reporting import CROWD_NOTE, Splits
from analysis.tables import Table, number, span

FIELDS = ["score", "measure", "n", "rho", "low", "high", "systems", "system_rho"]
FEWEST_SYSTEMS = 3


def correlations(rows: pd.DataFrame, measures: list[Measure]) -> list[dict[str, Any]]:
    """For every score that some counted stimulus has."""
    results = []
    # Codes in the order of the names, which are slow to sort and compare again for every pair.
    codes = {name: pd.factorize(rows[name], sort=True)[0] for name in ("image_id", "worker")}
    rows = rows[["stimulus", "system", *METRICS, *(measure.column for measure in measures)]].assign(**codes)
    for score in METRICS:
        scored = rows.dropna(subset=score)
        once = scored.drop_duplicates(["stimulus", "worker"])
        for measure in measures if len(once) else []:
            rho, interval = stats.crowd_correlation(
                once[score],
                once[measure.column].astype(float),
                once["stimulus"],
                once["image_id"],
                once["worker"],
            )
            means = scored[[score, measure.column]].astype(float).groupby(scored["system"]).mean().round(9)
            overall = means.corr("spearman", FEWEST_SYSTEMS).iloc[0, 1]
            values = (score, measure.name, once["stimulus"].nunique(), rho, *interval, len(means), overall)
            results.append(dict(zip(FIELDS, values, strict=True)))
    return results


def correlation_table(splits: Splits, measures: list[Measure], record: Record) -> Table:
    labels = {measure.name: measure.label for measure in measures}
    data = [{"split": split} | row for split, results in splits.items() for row in results["correlations"]]
    shown = [
        [
            *(row["split"], METRICS[row["score"]], labels[row["measure"]], str(row["n"]), number(row["rho"])),
            *(span(row["low"], row["high"]), str(row["systems"]), number(row["system_rho"])),
        ]
        for row in data
    ]
    header = ["Split", "Score", "Human measure", "n", "Rho", "95% interval", "Systems", "Rho of systems"]
    notes = [
        "Spearman's rho between a stimulus's score and its mean judgment; n counts stimuli.",
        f"Intervals {CROWD_NOTE}.",
        "Rho of systems compares their means, and is only descriptive. Human references are not scored.",
        *record.study["score_notes"],
    ]
    title = "Automatic scores against human judgments"
    frames = pd.DataFrame(data, columns=["split", *FIELDS]), pd.DataFrame(shown, columns=header)
    return Table("correlations", title, *frames, 3, notes)
