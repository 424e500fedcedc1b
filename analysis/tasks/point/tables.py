"""The tables and the figure that are particular to a `point` study."""

from dataclasses import replace

import pandas as pd

from analysis.figures import Chart, share_bars
from analysis.studies.common_tables import CROWD_NOTE, bounds, each_system, rating_table
from analysis.studies.measures import Measure, Row, Splits, title_of
from analysis.tables import Table, number, percent, span
from analysis.tasks import Design
from analysis.tasks.search.results import ACCURACY, AMBIGUOUS, SUCCESS
from analysis.tasks.search.tables import estimate_cells, estimate_header

FAILURES = (
    Measure("wrong", "wrong", (0, 1), better="low"),
    AMBIGUOUS,
    Measure("not_found", "not_found", (0, 1), better="low"),
)
INSTEAD = SAME, OTHER, BACKGROUND = "same_category", "other_category", "background"
"""What a wrong click can be on."""
KEYS = {"n": "n", "accuracy": "accuracy"}
DOUBTS = ("judged_by_box", "covered_hits")
COMMONEST = 5
"""How many confusions the table has for each system. The JSON has them all."""

HIT = "A click hits if it is on the target's mask, or in its box where it has no mask."
OUTCOMES = (
    'Wrong is a click elsewhere, ambiguous is "Several fit", and not found is "Nothing fits". '
    "With accuracy, they add up to all the judgments."
)
INTERVALS = f"The 95% intervals {CROWD_NOTE}."
SMALLEST = "A wrong click chooses the smallest annotated object under it. Background is none, or a crowd."


def results_table(splits: Splits, design: Design) -> Table:
    has_quorum = design["judgments"] > 1
    further, data, shown = [*FAILURES, *[SUCCESS] * has_quorum], [], []
    for split, system, found in each_system(splits):
        numbers, cells = estimate_cells(found, ACCURACY, KEYS)
        for each in further:
            numbers |= {each.name: found[each.name]} | bounds(each.name, found[f"{each.name}_interval"])
            cells.append(percent(found[each.name]))
        data.append(
            {"split": split, "system": system, **numbers, "seconds_to_point": found["seconds_to_point"]}
        )
        shown.append([split, system, *cells, number(found["seconds_to_point"], 1)])
    header = ["Split", "System", *estimate_header(ACCURACY), *(m.title for m in further), "Median seconds"]
    notes = [f"n counts targets, and accuracy is the share of their judgments that hit. {HIT}", OUTCOMES]
    if has_quorum:
        quorum, judgments = design["quorum"], design["judgments"]
        notes.append(f"A target is a success if at least {quorum} of its {judgments} workers hit it.")
    title, printed = f"Human evaluation on {design['dataset']}", pd.DataFrame(shown, columns=header)
    return Table("results", title, pd.DataFrame(data), printed, 2, [*notes, INTERVALS])


def _shares_table(name: str, title: str, heading: str, rows: list[list[object]], notes: list[str]) -> Table:
    """Make a table of shares, from each one's split, system, name, n, count, share and interval."""
    columns = ["split", "system", heading.lower(), "n", "count", "share", "low", "high"]
    data = pd.DataFrame(rows, columns=columns)
    shown = [
        [split, system, title_of(what), str(n), str(count), percent(share), span(low, high, share=True)]
        for split, system, what, n, count, share, low, high in data.itertuples(index=False)
    ]
    header = ["Split", "System", heading, "n", "Count", "Share", "95% interval"]
    return Table(name, title, data, pd.DataFrame(shown, columns=header), 3, [*notes, INTERVALS])


def outcomes_table(splits: Splits) -> Table:
    rows = []
    for split, system, found in each_system(splits):
        for each in (ACCURACY, *FAILURES):
            n, share, interval = found["judgments"], found[each.name], found[f"{each.name}_interval"]
            rows.append([split, system, each.column, n, round(n * share) if n else 0, share, *interval])
    boxed, covered = (sum(found[key] for *_, found in each_system(splits)) for key in DOUBTS)
    doubts = f"Judgments by a box: {boxed:,}. Hits that were on a smaller object too: {covered:,}."
    notes = [f"n counts judgments. {HIT} {doubts}", OUTCOMES]
    return _shares_table("outcomes", "Outcomes of the judgments", "Outcome", rows, notes)


def outcomes_chart(outcomes: Table) -> Chart:
    data = outcomes.data.rename(columns={"split": "panel", "share": "estimate"})
    data = data.assign(level=data["outcome"].map(title_of))
    return share_bars("outcomes", outcomes.title, data, axis="Share of judgments", notes=[*outcomes.notes])


def _wrong_clicks(found: Row) -> int:
    return sum(each["count"] for each in found["chosen_instead"].values())


def instead_table(splits: Splits) -> Table:
    rows = [
        [split, system, kind, _wrong_clicks(found), each["count"], each["share"], *each["interval"]]
        for split, system, found in each_system(splits)
        for kind, each in found["chosen_instead"].items()
    ]
    notes = [f"n counts wrong clicks. {SMALLEST}"]
    return _shares_table("chosen_instead", "What was chosen instead", "Chosen", rows, notes)


def confusions_table(splits: Splits) -> Table:
    columns = ["split", "system", "category", "chosen", "chosen_category", "count", "n"]
    rows = [
        {"split": split, "system": system, **each, "n": _wrong_clicks(found)}
        for split, system, found in each_system(splits)
        for each in found["confusions"][:COMMONEST]
    ]
    shown = [
        [row["split"], row["system"], row["category"], _named(row), str(row["count"]), str(row["n"])]
        for row in rows
    ]
    printed = pd.DataFrame(shown, columns=["Split", "System", "Target", "Chosen", "Count", "n"])
    notes = [f"Up to {COMMONEST} are listed for each system, and n counts all its wrong clicks. {SMALLEST}"]
    return Table(
        "confusions", "The commonest wrong choices", pd.DataFrame(rows, columns=columns), printed, 4, notes
    )


def _named(row: Row) -> str:
    return (
        "(background)"
        if row["chosen"] == BACKGROUND
        else "another " * (row["chosen"] == SAME) + row["chosen_category"]
    )


def hits_table(splits: Splits, rated: list[Measure]) -> Table | None:
    """Sum the questions up over the hits alone."""
    if not rated:
        return None
    of_hits = {
        split: {
            "systems": {name: {"ratings": s["ratings_of_hits"]} for name, s in results["systems"].items()}
        }
        for split, results in splits.items()
    }
    notes = [
        "n counts hits. The mean of yes/no answers is the share of yes, and of marked words their share.",
        "Systems are hit on different targets, so these figures are neither paired nor tested.",
        INTERVALS,
    ]
    return replace(
        rating_table(of_hits, rated), name="ratings_of_hits", title="Ratings after a hit", notes=notes
    )
