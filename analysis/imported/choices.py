"""The results of imported choices between two systems."""

from typing import Any

import pandas as pd

from analysis.choices import PREFERENCE, tables
from analysis.choices.biases import biases
from analysis.choices.standings import estimates_in, standings
from analysis.figures import Chart
from analysis.imported.record import Imported
from analysis.stats.families import LEVEL
from analysis.studies.common_tables import agreement_table, estimates_chart
from analysis.studies.comparisons import compare_judgments, without_verdicts
from analysis.studies.measures import Row, Rows, Splits, alpha, by_system, coded, distinct, once
from analysis.studies.ranking import rank
from analysis.tables import Table

UNBALANCED = "Unless each system was first as often as second, this also reflects which system is better."


def choices_split(rows: pd.DataFrame, record: Imported) -> dict[str, Any]:
    names = sorted(rows["system"].unique())
    comparisons, fitted = compare_judgments(rows, [PREFERENCE], names), standings(rows, names, LEVEL)
    if record.had_looks:
        comparisons = without_verdicts(comparisons)
    made = rows.dropna(subset="worker").drop_duplicates(["stimulus", "worker", "system"])
    # Agreement is on a system, whichever side it was on, so each judgment is read from one system's row.
    pooled = once(coded(made.sort_values("system", kind="stable"), [PREFERENCE.column]))
    return {
        "n": made["stimulus"].nunique(),
        "ranking": rank(estimates_in(fitted), comparisons, PREFERENCE, by_value=True),
        "systems": {
            name: {key: fitted[name][key] for key in ("n", "preference", "interval")} | _judged(own)
            for name, own in by_system(made, [PREFERENCE.column], names).items()
        },
        "comparisons": comparisons,
        "alpha": _judged(pooled)["alpha"],
        "bradley_terry": fitted,
        **biases(rows, LEVEL),
    }


def _judged(rows: Rows) -> Row:
    counts = {"judgments": len(rows["worker"]), "workers": distinct(rows["worker"])}
    return counts | {"alpha": {PREFERENCE.name: alpha(rows, PREFERENCE)}}


def choices_parts(splits: Splits, record: Imported) -> list[Table | Chart]:
    notes = ["n counts items. Wins, ties and losses count judgments.", *record.notes()]
    table, chart = tables.bias_parts(splits, [UNBALANCED])
    main, agreement = (
        tables.results_table(splits, "Preferences", notes),
        agreement_table(splits, [PREFERENCE.name]),
    )
    return [main, tables.pairs_table(splits), table, agreement, estimates_chart(splits, PREFERENCE), chart]
