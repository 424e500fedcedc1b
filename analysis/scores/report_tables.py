"""The tables of automatic scores."""

import math

import pandas as pd

from analysis.length import length_heading
from analysis.scores.metric import Metric
from analysis.scores.model_scores import RERANKED, ModelScore
from analysis.scores.registry import all_metrics
from analysis.studies.comparison_tables import AGREEMENT, CLASSICAL_NOTES, PAIR, printed
from analysis.studies.comparisons import CLASSICAL, VERDICT
from analysis.studies.measures import Row
from analysis.tables import Table, number

Column = type[Metric] | ModelScore

COMPARISON_NOTES = [
    "The test is a two-sided paired t-test of targets' scores, clustered by picture and allowing for skew.",
    "There is none with a single picture, or if no target differs.",
    "Holm's correction, of p and the interval alike, covers the pairs of one score.",
    AGREEMENT,
]


def score_table(
    systems: dict[str, Row], dataset: str, split: str, scored: list[str], metrics: list[Column]
) -> Table:
    """Make the main table. A system that is not among those `scored` is the references themselves."""
    has_sets = any(systems[name]["set_size"][1] > 1 for name in scored)
    length, length_note = length_heading([found["length_unit"] for found in systems.values()])
    visible = [metric for metric in metrics if has_sets or not metric.of_sets]
    counts = {f"{metric.name}_n": metric.label for metric in metrics if metric.of_sets}
    data, shown, remarks = [], [], []
    for name, found in systems.items():
        row = {"split": split, "system": name, "decoder": found["decoder"], "n": found["n"]}
        cells = {"System": name, "n": str(found["n"])}
        if has_sets:
            cells["Set size"] = " to ".join(map(str, sorted(set(found["set_size"]))))
        for metric in metrics:
            value, (low, high) = found[metric.name], found["intervals"][metric.name] or (math.nan, math.nan)
            row |= {metric.name: value, f"{metric.name}_low": low, f"{metric.name}_high": high}
            if metric in visible:
                span = "" if pd.isna(low) else f" [{number(low, 3)}, {number(high, 3)}]"
                cells[metric.label] = number(value, 3) + span
            if isinstance(metric, ModelScore):
                row |= {
                    key: found[key] for end in ("n", "reranked") if (key := f"{metric.name}_{end}") in found
                }
                cells[metric.label] += f" ({RERANKED})" * row.get(f"{metric.name}_reranked", False)
        data.append(row | {key: found[key] for key in (*counts, "empty", "length")})
        shown.append(cells | {length: number(found["length"], 1)})
        if name not in scored:
            remarks.append(f"{name} is the references themselves, and is never scored against itself.")
            continue
        if found["empty"]:
            remarks.append(f"Expressions of {name} that have no word, and score 0: {found['empty']:,}.")
        for key, label in counts.items():
            if found["set_size"][1] > 1 and (undefined := found["n"] - found[key]):
                remarks.append(f"Sets of {name} whose {label} is undefined, and left out: {undefined:,}.")
    notes = [
        "n counts targets. Brackets hold 95% intervals that allow for the draw of pictures.",
        length_note,
    ]
    notes += [metric.note for metric in all_metrics() if metric in visible and metric.note]
    title = f"Automatic scores on {dataset} {split}"
    return Table("scores", title, pd.DataFrame(data), pd.DataFrame(shown), 1, notes + remarks)


def _marked(label: str, comparison: Row) -> str:
    reranked = comparison.get("reranked")
    return f"{label}, which reranked {' and '.join(reranked)}" if reranked else label


def comparison_tables(rows: list[Row], metrics: list[Column]) -> list[Table]:
    """Make the table of verdicts, and the classical tests for the export."""
    if not rows:
        return []
    data, pair = pd.DataFrame(rows), ["metric", *PAIR]
    labels = {metric.name: metric.label for metric in metrics}
    pooling = " and ".join(metric.label for metric in all_metrics() if metric.pools)
    pooled = f"{pooling} pool counts over the corpus, so A - B is not the gap between their corpus scores."
    verdicts, tests = printed((row, {"Score": _marked(labels[row["metric"]], row)}, (1, 3)) for row in rows)
    title, notes = "Pairwise comparisons of automatic scores", [*COMPARISON_NOTES, pooled]
    main = Table("score_comparisons", title, data[pair + VERDICT], verdicts, 3, notes)
    title, notes = "Classical tests of automatic scores", [*CLASSICAL_NOTES, pooled]
    numbers = data.filter(pair + CLASSICAL)
    return [main, Table("score_classical_tests", title, numbers, tests, 3, notes, export_only=True)]
