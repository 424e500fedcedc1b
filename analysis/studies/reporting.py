"""The tables that every kind of study has, and putting a report together."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from analysis.figures import Chart
from analysis.studies.findings import LEVEL, findings_of
from analysis.studies.measures import Measure
from analysis.studies.record import Record, Report
from analysis.tables import MISSING, Table, jsonable, number, p_value, percent, span

Splits = dict[str, dict[str, Any]]
Row = dict[str, Any]
Part = TypeVar("Part", Table, Chart)

DAGGER = "\N{DAGGER}"
CROWD_NOTE = "allow for the draw of both targets and workers"


def assemble(
    record: Record,
    rules: dict[str, str],
    splits: Splits,
    tables: Iterable[object],
    charts: Iterable[object],
    measures: Iterable[Measure] = (),
) -> Report:
    summary = {
        "study": record.design["name"],
        "task": record.design["task"],
        "dataset": record.design["dataset"],
        "signature": record.signed(rules),
        "simulated": record.study["simulated"],
        "sensitivity_check": record.changes or None,
        "warnings": record.warnings(),
        "notes": record.study["notes"],
        "left_out": record.left_out,
        **({"screening": record.study["screening"]} if record.study.get("screening") else {}),
        "splits": splits,
    }
    return signed_report(summary, record.omissions(), tables, charts, list(measures))


def signed_report(
    summary: dict[str, Any],
    omissions: str,
    tables: Iterable[object],
    charts: Iterable[object],
    measures: list[Measure],
) -> Report:
    """Sign every table and chart, and have each say what was left out, since each may be copied alone.

    Entries that are neither stand for those that this design does not have.
    """
    signature, warnings = summary["signature"], summary["warnings"]

    def sign(part: Part) -> Part:
        return replace(part, warnings=warnings, notes=[*part.notes, omissions], signature=signature)

    plain = jsonable(summary)
    return Report(
        plain,
        {table.name: sign(table) for table in tables if isinstance(table, Table)},
        charts={chart.name: sign(chart) for chart in charts if isinstance(chart, Chart)},
        findings=findings_of(plain, measures),
    )


def each_system(splits: Splits) -> Iterator[tuple[str, str, Row]]:
    for split, results in splits.items():
        for system, found in results["systems"].items():
            yield split, system, found


def bounds(name: str, interval: tuple[float, float]) -> Row:
    return {f"{name}_low": interval[0], f"{name}_high": interval[1]}


def rating_table(splits: Splits, measures: list[Measure]) -> Table:
    data, shown = [], []
    for split, results in splits.items():
        for measure in measures:
            for system, found in results["systems"].items():
                rating = found["ratings"][measure.name]
                data.append(
                    {"split": split, "measure": measure.name, "system": system}
                    | {key: rating[key] for key in ("n", "median", "mean", "sd", "better")}
                    | bounds("mean", rating["interval"])
                )
                share = measure.is_share
                shown.append(
                    {"Split": split, "Question": measure.label, "System": system, "n": str(rating["n"])}
                    | {"Median": MISSING if share else median(rating["median"])}
                    | {"Mean": percent(rating["mean"]) if share else number(rating["mean"])}
                    | {"95% interval": span(*rating["interval"], share=share)}
                    | {"SD": MISSING if share else number(rating["sd"])}
                )
    notes = [f"n counts judgments. Intervals {CROWD_NOTE}."]
    if any(measure.is_share for measure in measures):
        notes.append("For a yes/no question, the mean is the share of yes.")
    return Table("ratings", "Ratings", pd.DataFrame(data), pd.DataFrame(shown), 3, notes)


def median(value: float) -> str:
    return number(value, 1).removesuffix(".0")


def comparison_table(splits: Splits, measures: list[Measure], record: Record) -> Table:
    return pairs_table(splits, measures, record.stimuli)


def pairs_table(
    splits: Splits,
    measures: list[Measure],
    shown_targets: pd.DataFrame,
    crowd: str = "workers",
    judged_for: str = "both systems",
) -> Table:
    known = {measure.name: measure for measure in measures}
    data = [{"split": split} | row for split, results in splits.items() for row in results["comparisons"]]
    shown = []
    for row in data:
        measure = known[row["measure"]]
        difference = number(100 * row["difference"], 1) if measure.is_share else number(row["difference"])
        shown.append(
            {
                "Split": row["split"],
                "Measure": measure.label,
                "A": row["a"],
                "B": row["b"],
                "n": str(row["n"]),
            }
            | {"A - B": difference, "95% interval": span(row["low"], row["high"], share=measure.is_share)}
            | {"Test": _test(row), "p": p_value(row["p"]), "p (Holm)": p_value(row["p_holm"]) + _mark(row)}
        )
    notes = [
        f"n counts the targets fully judged for {judged_for}. Shares differ in percentage points.",
        "Tests are two-sided. Paired t-tests compare each target's mean judgment.",
        "Holm's correction covers the pairs of one measure in one split.",
        f"The intervals are not corrected, but allow for the draw of both targets and {crowd}.",
    ]
    if shown_targets.groupby("image_id")["ref_id"].nunique().max() > 1:
        notes.append("Some targets share a picture, which can make these p-values and intervals too small.")
    if any(map(_mark, data)):
        notes.append(f"{DAGGER} The interval holds 0: other {crowd} might not see this difference.")
    if any(row["test"] == "mcnemar" for row in data):
        notes.append("McNemar's test is exact, and shows the targets on which only A and only B succeeded.")
    return Table("comparisons", "Pairwise comparisons", pd.DataFrame(data), pd.DataFrame(shown), 4, notes)


def _mark(row: Row) -> str:
    return f" {DAGGER}" if row["p_holm"] < LEVEL and row["low"] <= 0 <= row["high"] else ""


def _test(row: Row) -> str:
    if pd.isna(row["p"]):
        return MISSING
    if row["test"] == "mcnemar":
        return f"McNemar {row['only_a']}:{row['only_b']}"
    return "sign test" if row["test"] == "sign" else f"t({row['df']}) = {number(row['t'])}"


def agreement_table(splits: Splits, measures: list[Measure]) -> Table:
    data, shown = [], []
    for split, results in splits.items():
        for system, found in [("(all systems)", results), *results["systems"].items()]:
            alphas = found["alpha"]
            data.append(
                {"split": split, "system": system, "n": found["n"]}
                | {f"alpha_{m}": a for m, a in alphas.items()}
            )
            shown.append([split, system, str(found["n"]), *(number(alphas[m.name]) for m in measures)])
    header = ["Split", "System", "n", *(measure.title for measure in measures)]
    notes = [
        "n counts stimuli. Alpha is ordinal for scales, and nominal for hits and yes/no answers.",
        "It is undefined where every answer is the same, and low where nearly all are.",
    ]
    title = "Agreement between workers (Krippendorff's alpha)"
    return Table("agreement", title, pd.DataFrame(data), pd.DataFrame(shown, columns=header), 2, notes)
