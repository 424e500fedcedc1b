"""The pairwise comparisons as two tables: the verdicts, and the classical tests that papers report."""

from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.studies.measures import Measure, Row, Splits
from analysis.tables import MISSING, Table, gap_span, number, p_value

PAIR = ["split", "measure", "a", "b", "n", "difference"]
HEADER = ["Split", "Measure", "A", "B", "n", "A - B"]
VERDICT = ["low", "high", "confidence", "p", "p_holm"]
CLASSICAL = ["test", "only_a", "only_b", "t", "df", "p_classical", "p_classical_holm"]
AGREEMENT = "An interval leaves out 0 just when p is under 0.05."
CLASSICAL_NOTES = [
    "These are for comparison with published work, and decide nothing here: they take targets as independent "
    "and any workers as given, and so can reject too often.",
    "Paired t-tests compare each target's mean. Where all targets differ alike, the sign test stands in.",
]


def comparison_table(splits: Splits, measures: Sequence[Measure], notes: Sequence[str]) -> Table:
    data, shown = [], []
    for row, measure, cells in _pairs(splits, measures):
        factor, digits = measure.gap_format
        data.append(row)
        shown.append(
            [*cells, gap_span(factor * row["low"], factor * row["high"], digits), p_value(row["p_holm"])]
        )
    notes = [
        *notes,
        "Shares differ in percentage points.",
        "The test is two-sided and paired by target, and allows for the draw of both pictures and people.",
        "Holm's correction, of p and the interval alike, covers the pairs of one measure in one split.",
        AGREEMENT,
    ]
    frame = pd.DataFrame(shown, columns=[*HEADER, "95% interval", "p"])
    return Table("comparisons", "Pairwise comparisons", pd.DataFrame(data)[PAIR + VERDICT], frame, 4, notes)


def classical_table(splits: Splits, measures: Sequence[Measure]) -> Table:
    rows = list(_pairs(splits, measures))
    data = pd.DataFrame([row for row, _, _ in rows])[PAIR + CLASSICAL]
    shown = [[*cells, *classical_cells(row)] for row, _, cells in rows]
    notes = ["n counts targets.", *CLASSICAL_NOTES]
    if data["test"].eq("mcnemar").any():
        notes.append("McNemar's test is exact, and shows the targets on which only A and only B succeeded.")
    frame = pd.DataFrame(shown, columns=[*HEADER, "Test", "p", "p (Holm)"])
    return Table("classical_tests", "Classical tests", data, frame, 4, notes, export_only=True)


def classical_cells(row: Row) -> list[str]:
    """Print the test with its statistic, its p, and that p after Holm's correction."""
    return [_statistic(row), p_value(row["p_classical"]), p_value(row["p_classical_holm"])]


def _statistic(row: Row) -> str:
    if pd.isna(row["p_classical"]):
        return MISSING
    if row["test"] == "mcnemar":
        return f"McNemar {row['only_a']}:{row['only_b']}"
    return "sign test" if row["test"] == "sign" else f"t({row['df']}) = {number(row['t'])}"


def _pairs(splits: Splits, measures: Sequence[Measure]) -> Iterator[tuple[Row, Measure, list[str]]]:
    """Yield each comparison, with its measure and its cells under `HEADER`."""
    known = {measure.name: measure for measure in measures}
    for split, results in splits.items():
        for row in results["comparisons"]:
            factor, digits = (measure := known[row["measure"]]).gap_format
            gap = number(factor * row["difference"], digits)
            yield (
                {"split": split} | row,
                measure,
                [split, measure.label, row["a"], row["b"], str(row["n"]), gap],
            )
