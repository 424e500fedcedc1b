"""How often, and how fast, listeners find what each system describes."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.games.record import GameRecord
from analysis.stats.intervals import median_interval
from analysis.studies.common_tables import bounds, each_system
from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import Measure, Splits, coded, describe
from analysis.studies.ranking import Estimate, rank
from analysis.tables import Table, number, percent, span

SUCCESS = Measure("click_success", "hit", (0, 1))
TIME = Measure("seconds_to_click", "seconds_to_answer", (0, 24 * 3600), better="low", unit="seconds")
CROWD_NOTE = "The 95% intervals allow for the draw of both pictures and listeners."


def results_by_split(record: GameRecord) -> Splits:
    splits = {}
    for split in record.game["splits"]:
        counted, recordings = (rows[rows["split"] == split] for rows in (record.counted, record.recordings))
        if len(recordings):
            splits[split] = compare_systems(counted, record.design["systems"])
    return splits


def compare_systems(rounds: pd.DataFrame, systems: Sequence[str]) -> dict[str, Any]:
    """Describe, compare and rank the systems, from the counted judgments of one split."""
    rows = _as_judgments(rounds)
    found = {name: _system(rows[rows["system"] == name]) for name in systems}
    comparisons = compare_judgments(rows, [SUCCESS], systems) + compare_judgments(
        _clicks(rows), [TIME], systems
    )
    estimates = {
        name: Estimate(own["targets"], own["click_success"], own["interval"]) for name, own in found.items()
    }
    return {
        "n": rows["ann_id"].nunique(),
        "ranking": rank(estimates, comparisons, SUCCESS),
        "systems": found,
        "comparisons": comparisons,
    }


def judged_rounds(record: GameRecord) -> pd.DataFrame:
    """Give the counted rounds as judgments, with a time only where there was a click."""
    rows = _as_judgments(record.counted)
    return rows.assign(**{TIME.column: _clicks(rows)[TIME.column]})


def _as_judgments(rounds: pd.DataFrame) -> pd.DataFrame:
    return rounds.assign(
        hit=rounds["outcome"] == "success", worker=rounds["listener"], ref_id=rounds["ann_id"]
    )


def _clicks(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["click_x"].notna()]


def _system(rows: pd.DataFrame) -> dict[str, Any]:
    success, clicks = describe(coded(rows, [SUCCESS.column]), SUCCESS), _clicks(rows)
    seconds = clicks[TIME.column]
    return {
        "n": len(rows),
        "targets": rows["ann_id"].nunique(),
        "listeners": rows["listener"].nunique(),
        "successes": int(rows["hit"].sum()),
        "click_success": success["mean"],
        "interval": success["interval"],
        "clicks": len(clicks),
        "seconds_to_click": seconds.median(),
        "seconds_interval": median_interval(seconds, clicks["image_id"], clicks["listener"]),
        "not_found": int((rows["outcome"].eq("miss") & rows["click_x"].isna()).sum()),
        "timeouts": int(rows["outcome"].eq("timeout").sum()),
        "reported": int(rows["outcome"].eq("reported").sum()),
    }


def results_table(splits: Splits, record: GameRecord) -> Table:
    data, shown = [], []
    for split, system, found in each_system(splits):
        data.append(
            {"split": split, "system": system}
            | {key: value for key, value in found.items() if not key.endswith("interval")}
            | bounds("click_success", found["interval"])
            | bounds("seconds_to_click", found["seconds_interval"])
        )
        shown.append(
            [split, system, str(found["n"]), str(found["listeners"])]
            + [percent(found["click_success"]), span(*found["interval"], share=True)]
            + [number(found["seconds_to_click"]), span(*found["seconds_interval"])]
            + [str(found[key]) for key in ("not_found", "timeouts", "reported")]
        )
    header = ["Split", "System", "n", "Listeners", "Success", "95% interval", "Seconds", "95% interval (s)"]
    header += ["Not found", "Timeouts", "Reported"]
    notes = [
        f"n counts judgments, {record.design['judgments']} for each target and system. Success is a click "
        "on the target's mask, or in its box where it has none; not finding it, a timeout and "
        "reporting the expression in place of a click are failures.",
        "Seconds is the median time to a click, right or wrong.",
        CROWD_NOTE,
    ]
    title = f"Click success on {record.design['dataset']}"
    return Table("results", title, pd.DataFrame(data), pd.DataFrame(shown, columns=header), 2, notes)
