"""Each split's systems in order of the main measure, and who is clearly ahead of whom."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd
from tabulate import tabulate

from analysis.stats.families import LEVEL
from analysis.stats.intervals import Interval
from analysis.studies.findings import Finding
from analysis.studies.measures import Measure, Rows, describe, distinct, firsts, mean, success_interval
from analysis.tables import MISSING, Table, span, wrapped

MOST_NAMED = 3
"""Beyond this many systems, "clearly ahead of" gives their places and not their names."""
NOTE = (
    f"A system is clearly ahead of another if their paired comparison has p under {LEVEL} after Holm's "
    "correction, which can be so though their own intervals overlap. Otherwise the study cannot tell, which "
    "does not show that they are equal."
)
UNEVEN = "Not all systems have the same targets. Places and verdicts rest on those that each pair shares."


class Estimate(NamedTuple):
    """One system's figure for the main measure."""

    n: int
    """Targets."""
    value: float
    interval: Interval


class Standing(NamedTuple):
    """One row of a ranking, as it is printed."""

    place: str
    system: str
    value: str
    interval: str
    ahead_of: str


class Ranking(NamedTuple):
    split: str
    measure: Measure
    rows: list[dict[str, Any]]
    """As `rank` gives them."""
    standings: list[Standing]
    headline: Finding | None
    """The verdict on the first two."""
    is_uneven: bool
    """Whether some systems have targets that others lack."""
    gaps: Sequence[Finding] = ()
    """The estimates that a ranking pooled over waves has in place of a verdict."""
    remarks: Sequence[str] = ()

    @property
    def said(self) -> list[Finding]:
        return [self.headline] if self.headline else [*self.gaps]

    @property
    def notes(self) -> list[str]:
        return [*[UNEVEN] * self.is_uneven, *self.remarks]

    @property
    def title(self) -> str:
        return self.measure.label + ("" if self.split == "all" else f" in {self.split}")

    def to_text(self) -> str:
        rows = [
            [*each[:-1], f"clearly {self.measure.ahead_of} {each.ahead_of}" if each.ahead_of else ""]
            for each in self.standings
        ]
        align = ["right", "left", "right", "right", "left"]
        lines = tabulate(rows, tablefmt="plain", disable_numparse=True, colalign=align).splitlines()
        said = [*(each.verdict for each in self.said), *self.notes]
        return "\n".join(
            [self.title, *(f"  {line}" for line in lines), *(wrapped(each, "  ") for each in said)]
        )


def note_on(measure: Measure) -> str:
    return NOTE.replace("ahead of", measure.ahead_of)


def estimate_of(
    rows: Rows, measure: Measure, rule: tuple[int, int] = (1, 1), level: float = LEVEL
) -> Estimate:
    """Estimate one system's mean. `rule` is the quorum and the judgments, if those decide the measure."""
    if measure.votes:
        outcomes = rows[measure.column][firsts(rows["stimulus"])]
        return Estimate(len(outcomes), mean(outcomes), success_interval(rows, measure, rule, level))
    found = describe(rows, measure, level)
    return Estimate(distinct(rows["ref_id"]), found["mean"], found["interval"])


def rank(
    estimates: Mapping[str, Estimate],
    comparisons: Sequence[Mapping[str, Any]],
    measure: Measure,
    *,
    by_value: bool = False,
) -> list[dict[str, Any]]:
    """Make a split's `ranking`, best first. Systems with no value go last.

    The order is by each system's mean lead over the others, on the targets that each pair shares. That is the
    order of their values, unless some have targets that others lack. Values that come from one model of all
    the pairs allow for that themselves, and are ranked `by_value`.
    """
    own = [row for row in comparisons if row["measure"] == measure.name and row["n"]]
    leads = {(row["a"], row["b"]): measure.sign * row["difference"] for row in own}
    leads |= {(b, a): -lead for (a, b), lead in leads.items()}
    clear = {frozenset((row["a"], row["b"])) for row in own if row["p_holm"] < LEVEL}
    wins = {pair for pair, lead in leads.items() if lead > 0 and frozenset(pair) in clear}
    values = {system: measure.sign * each.value for system, each in estimates.items() if each.n}
    leads = {} if by_value else leads
    # Rounded, so that systems which are equal on paper share a place.
    merit = dict.fromkeys(estimates, math.nan) | {
        a: round(sum(leads.get((a, b), values[a] - values[b]) for b in values), 9) for a in values
    }
    order = sorted(merit, key=lambda system: math.inf if math.isnan(merit[system]) else -merit[system])
    return [
        {
            "place": None
            if math.isnan(merit[system])
            else 1 + sum(m > merit[system] for m in merit.values()),
            "system": system,
            **estimates[system]._asdict(),
            "ahead_of": [other for other in order if (system, other) in wins],
        }
        for system in order
    ]


def rankings_of(
    splits: Mapping[str, Mapping[str, Any]], measure: Measure, findings: Sequence[Finding]
) -> list[Ranking]:
    verdicts = {
        (each.split, frozenset((each.ahead, each.behind))): each
        for each in findings
        if each.measure == measure
    }
    rankings = []
    for split, results in splits.items():
        if not (rows := results["ranking"]):
            continue
        headline = verdicts.get((split, frozenset(row["system"] for row in rows[:2])))
        counts = {
            row["n"] for row in [*rows, *(r for r in results["comparisons"] if r["measure"] == measure.name)]
        }
        standings = [_standing(row, rows, measure) for row in rows]
        rankings.append(Ranking(split, measure, rows, standings, headline, len(counts) > 1))
    return rankings


def _standing(row: Mapping[str, Any], rows: Sequence[Mapping[str, Any]], measure: Measure) -> Standing:
    interval = span(*row["interval"], share=measure.is_share)
    place, value = str(row["place"] or MISSING), measure.printed(row["value"])
    return Standing(place, row["system"], value, interval, _beaten(row["ahead_of"], rows))


def _beaten(systems: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    """Name the systems, or for many give runs of places. A shared place stands for all who share it."""
    if len(systems) <= MOST_NAMED:
        return ", ".join(systems)
    spared = {row["place"] for row in rows if row["system"] not in systems}
    parts = []
    for is_whole, run in groupby(rows, lambda row: row["place"] not in spared):
        beaten = [row for row in run if row["system"] in systems]
        if is_whole and len(beaten) > 2:
            parts.append(f"places {beaten[0]['place']} to {rows.index(beaten[-1]) + 1}")
        else:
            parts += [row["system"] for row in beaten]
    return ", ".join(parts)


def ranking_table(rankings: Sequence[Ranking]) -> Table:
    measure = rankings[0].measure
    data = [
        {"split": each.split, "measure": measure.name, "place": row["place"], "system": row["system"]}
        | {"n": row["n"], "value": row["value"], "low": row["interval"][0], "high": row["interval"][1]}
        | {"ahead_of": "\n".join(row["ahead_of"])}
        for each in rankings
        for row in each.rows
    ]
    shown = [
        [each.split, system, ahead_of or MISSING, place, str(row["n"]), value, interval]
        for each in rankings
        for row, (place, system, value, interval, ahead_of) in zip(each.rows, each.standings, strict=True)
    ]
    header = ["Split", "System", f"Clearly {measure.ahead_of}", "Place", "n", measure.label, "95% interval"]
    frames = pd.DataFrame(data), pd.DataFrame(shown, columns=header)
    title = f"Systems ranked by {measure.title.lower()}"
    notes = ["n counts targets.", note_on(measure), *[UNEVEN] * any(each.is_uneven for each in rankings)]
    return Table("ranking", title, *frames, 3, notes, export_only=True)
