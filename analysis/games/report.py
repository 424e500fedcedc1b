"""Putting a game's report together."""

from dataclasses import replace
from typing import Any

from analysis.games import systems
from analysis.games.collection import collection, collection_table, rounds_table
from analysis.games.record import REASONS, GameRecord
from analysis.studies.common_tables import estimates_chart, signed_report
from analysis.studies.length import with_lengths
from analysis.studies.record import omissions_in
from analysis.studies.report import Report, signed
from analysis.tables import Table

GOING_ON = "INTERIM: the game is not over, so these figures may change."
COMPARED = [
    "n counts the targets fully judged for every system.",
    "Seconds are compared as means, on the targets that got a click for both systems.",
]


def build_report(record: GameRecord) -> Report:
    design, splits, collected = record.design, systems.results_by_split(record), collection(record)
    unfinished = record.left_out["targets_not_fully_judged"] or (
        design["expressions"] and collected["targets_complete"] < collected["targets"]
    )
    going_on = [GOING_ON] if unfinished and record.game["state"] != "closed" else []
    summary: dict[str, Any] = {
        "game": design["name"],
        "task": "game",
        "dataset": design["dataset"],
        "signature": record.signed(),
        "warnings": [*(record.warnings() or going_on), *record.caveats()],
        "notes": record.game["notes"],
        "left_out": record.left_out,
        "set_aside": record.set_aside,
        "splits": splits,
        "collection": collected,
    }
    chart = estimates_chart(splits, systems.SUCCESS, ["n counts targets.", systems.CROWD_NOTE])
    compared = (systems.results_table(splits, record), chart) if splits else ()
    omissions, measures = omissions_in(record.left_out, REASONS), [systems.SUCCESS, systems.TIME]
    report = with_lengths(signed_report(summary, omissions, compared, measures, COMPARED), record.recordings)
    # These count everything, so the comparison's warnings and omissions are not theirs.
    counts = [collection_table(collected, design["expressions"])] if design["expressions"] else []
    counts.append(rounds_table(collected))
    own = signed(counts, Table, summary["signature"], [], [*going_on, *record.caveats()])
    return replace(report, tables=report.tables | own)
