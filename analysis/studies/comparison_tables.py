"""The pairwise comparisons as two tables: the verdicts, and the classical tests that papers report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from analysis.studies.comparisons import CLASSICAL, NOMINAL, VERDICT
from analysis.studies.measures import Measure, Row, Splits
from analysis.tables import MISSING, Table, gap_span, number, p_value

PAIR = ["a", "b", "n", "difference"]
AGREEMENT = "An interval leaves out 0 just when p is under 0.05."
NOTES = [
    "Shares differ in percentage points.",
    "The test is two-sided and paired by target, and allows for the draw of both pictures and people.",
    "Holm's correction, of p and the interval alike, covers the pairs of one measure in one split.",
    AGREEMENT,
]
LOOKS_NOTE = (
    "For every measure, the interval is taken at this look's threshold and p is a repeated p-value, so both "
    "allow for all the looks."
)
CLASSICAL_NOTES = [
    "These are for comparison with published work, and decide nothing here: they take targets as independent "
    "and any workers as given, and so can reject too often.",
    "Paired t-tests compare each target's mean. Where all targets differ alike, the sign test stands in.",
]


def comparison_tables(splits: Splits, measures: Sequence[Measure], notes: Sequence[str]) -> list[Table]:
    """Make the table of verdicts on a crowd's judgments, and the classical tests unless looks void them."""
    known = {measure.name: measure for measure in measures}
    rows = [{"split": split} | row for split, results in splits.items() for row in results["comparisons"]]
    verdicts, tests = printed(
        (
            row,
            {"Split": row["split"], "Measure": known[row["measure"]].label},
            known[row["measure"]].gap_format,
        )
        for row in rows
    )
    data, pair = pd.DataFrame(rows), ["split", "measure", *PAIR]
    table = Table("comparisons", "Pairwise comparisons", data[pair + VERDICT], verdicts, 4, [*notes, *NOTES])
    if NOMINAL[0] in data:
        return [replace(table, data=data[pair + VERDICT + NOMINAL], notes=[*table.notes, LOOKS_NOTE])]
    remarks = ["n counts targets.", *CLASSICAL_NOTES]
    if data["test"].eq("mcnemar").any():
        remarks.append("McNemar's test is exact, and shows the targets on which only A and only B succeeded.")
    classical = data[pair + CLASSICAL]
    return [
        table,
        Table("classical_tests", "Classical tests", classical, tests, 4, remarks, export_only=True),
    ]


def printed(pairs: Iterable[tuple[Row, Row, tuple[int, int]]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Print the verdicts and the classical tests, from each comparison, its first cells and `gap_format`."""
    verdicts, tests = [], []
    for row, first, (factor, digits) in pairs:
        gap, low, high = (factor * row[key] for key in ("difference", "low", "high"))
        cells = first | {"A": row["a"], "B": row["b"], "n": str(row["n"]), "A - B": number(gap, digits)}
        verdicts.append(cells | {"95% interval": gap_span(low, high, digits), "p": p_value(row["p_holm"])})
        p, corrected = p_value(row["p_classical"]), p_value(row["p_classical_holm"])
        tests.append(cells | {"Test": _statistic(row), "p": p, "p (Holm)": corrected})
    return pd.DataFrame(verdicts), pd.DataFrame(tests)


def _statistic(row: Row) -> str:
    if pd.isna(row["p_classical"]):
        return MISSING
    if row["test"] == "mcnemar":
        return f"McNemar {row['only_a']}:{row['only_b']}"
    return "sign test" if row["test"] == "sign" else f"t({row['df']}) = {number(row['t'])}"
