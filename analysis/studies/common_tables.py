"""The tables that every kind of study has, and putting a report together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.figures import Chart, estimates
from analysis.studies.comparison_tables import comparison_tables
from analysis.studies.findings import findings_of
from analysis.studies.measures import Measure, Row, Splits, title_of
from analysis.studies.ranking import ranking_table, rankings_of
from analysis.studies.report import Report, signed
from analysis.tables import MISSING, Table, jsonable, number, percent, span

CROWD_NOTE = "allow for the draw of both pictures and workers"
ESTIMATES_NOTE = f"n counts targets. The 95% intervals {CROWD_NOTE}."
ESTIMATE = ["split", "system", "n", "estimate", "low", "high"]


def signed_report(
    summary: dict[str, Any],
    omissions: str,
    parts: Sequence[Table | Chart | None],
    measures: list[Measure],
    comparison_notes: Sequence[str] = ("n counts the targets fully judged for both systems.",),
    *,
    has_verdicts: bool = True,
) -> Report:
    """Add the verdicts. Every table and chart is signed and says what was left out, as it may be copied.

    None stands for a part that this design does not have.
    """
    signature, warnings, splits = summary["signature"], summary["warnings"], summary["splits"]
    findings = findings_of(splits, measures, warnings, summary.get("wave", 0)) if has_verdicts else []
    rankings = rankings_of(splits, measures[0], findings)
    tables = [part for part in parts if isinstance(part, Table)]
    if findings:
        verdicts, *classical = comparison_tables(splits, measures, comparison_notes)
        tables = [tables[0], verdicts, *tables[1:], ranking_table(rankings), *classical]
    return Report(
        jsonable(summary | {"measure": measures[0].name}),
        signed(tables, Table, signature, [omissions], warnings),
        charts=signed(parts, Chart, signature, [omissions], warnings),
        findings=findings,
        rankings=rankings,
        measures=measures,
    )


def each_system(splits: Splits) -> Iterator[tuple[str, str, Row]]:
    for split, results in splits.items():
        for system, found in results["systems"].items():
            yield split, system, found


def bounds(name: str, interval: tuple[float, float]) -> Row:
    return {f"{name}_low": interval[0], f"{name}_high": interval[1]}


def _estimates(splits: Splits) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (split, system, row["n"], row["value"], *row["interval"])
            for split, results in splits.items()
            for system in results["systems"]
            for row in results["ranking"]
            if row["system"] == system
        ],
        columns=ESTIMATE,
    )


def estimates_chart(splits: Splits, measure: Measure, notes: Sequence[str] = (ESTIMATES_NOTE,)) -> Chart:
    """Draw each system's value of the measure that it is ranked by, with its interval."""
    scale = None if measure.is_share else measure.scale
    # A question's name is the user's, and might be that of another figure.
    name = "means" if measure.points else measure.name
    return estimates(_estimates(splits), name=name, title=measure.label, scale=scale, notes=[*notes])


def estimates_table(splits: Splits, measure: Measure, title: str) -> Table:
    """Make a main table of the measure that each system's entry gives with its `n` and `interval`."""
    data = pd.DataFrame(
        [
            (*names, found["n"], found[measure.name], *found["interval"])
            for *names, found in each_system(splits)
        ],
        columns=ESTIMATE,
    )
    return Table("results", title, data, _printed(data, measure), 2, [ESTIMATES_NOTE])


def _printed(estimates: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    shown = [
        [split, system, str(n), measure.printed(value), span(low, high, share=measure.is_share)]
        for split, system, n, value, low, high in estimates.itertuples(index=False)
    ]
    return pd.DataFrame(shown, columns=["Split", "System", "n", measure.label, "95% interval"])


def led_by(table: Table, splits: Splits, main: Measure, first: Measure) -> Table:
    """Put the `main` measure in front, in a task's main table that leads with the task's `first` one."""
    lead = _estimates(splits)
    printed = _printed(lead, main)
    own = ["Split", "System", main.label, f"{main.title} interval"]
    if printed["n"].equals(table.shown["n"]):
        own.append("n")
    rest = table.shown.drop(columns=own, errors="ignore")
    rest = rest.rename(columns={"n": f"{first.title} n", "95% interval": f"{first.title} interval"})
    lead.columns = pd.Index(["split", "system", *(main.name + end for end in ("_n", "", "_low", "_high"))])
    data = lead.join(table.data.drop(columns=list(lead.columns), errors="ignore"))
    notes = [f"The main measure is {main.title.lower()}, and its column gives the mean.", *table.notes]
    return replace(table, data=data, shown=pd.concat([printed, rest], axis=1), notes=notes)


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


def agreement_table(splits: Splits, names: Sequence[str]) -> Table:
    """Give each alpha. Where a study has shares, `alpha_n` counts the stimuli behind them."""
    data, shown = [], []
    for split, results in splits.items():
        for system, found in [("(all systems)", results), *results["systems"].items()]:
            alphas, counts = found["alpha"], found.get("alpha_n", {"n": found["n"]})
            data.append(
                {"split": split, "system": system} | counts | {f"alpha_{m}": a for m, a in alphas.items()}
            )
            shown.append(
                [split, system, *map(str, counts.values()), *(number(alphas[name]) for name in names)]
            )
    header = ["Split", "System", "n", *["n rated"] * ("rated" in data[0]), *map(title_of, names)]
    which = " that were judged more than once" * any("alpha_n" in results for results in splits.values())
    notes = [
        f"n counts stimuli{which}. Alpha is ordinal for scales, and nominal for all other answers.",
        "It is undefined where every answer is the same, and low where nearly all are.",
    ]
    title = "Agreement between workers (Krippendorff's alpha)"
    return Table("agreement", title, pd.DataFrame(data), pd.DataFrame(shown, columns=header), 2, notes)
