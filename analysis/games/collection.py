"""What was played, and what it has collected."""

from typing import Any

import pandas as pd

from analysis.games.record import JUDGED, GameRecord
from analysis.tables import Table

OUTCOMES = [*JUDGED, "queued", "abandoned", "running"]
MODES = {
    "live": "Two players",
    "speak": "Lone speaker",
    "verify": "Lone listener, a player's text",
    "system": "Lone listener, a system's text",
    "warm-up": "Lone listener, warm-up",
}
OPTIONAL_MODES = {"practice": "Lone listener, practice", "check": "Lone listener, hidden check"}
STATES = ["verified", "waiting", "failed", "withheld"]


def collection(record: GameRecord) -> dict[str, Any]:
    rounds, players = record.rounds, record.players
    said = record.expressions[record.expressions["kind"] == "player"]
    modes = [*MODES, *(mode for mode in OPTIONAL_MODES if rounds["mode"].eq(mode).any())]
    splits = {
        split: _collected(said[said["split"] == split], targets, record.design["expressions"])
        for split, targets in record.game["splits"].items()
    }
    return {
        "players": len(players),
        "players_finished": int(players["finished_at"].notna().sum()),
        "rounds": {mode: _counts(rounds["outcome"][rounds["mode"] == mode], OUTCOMES) for mode in modes},
        **_collected(said, sum(record.game["splits"].values()), record.design["expressions"]),
        "splits": splits,
    }


def _counts(values: "pd.Series[str]", names: list[str]) -> dict[str, int]:
    return {name: int(values.eq(name).sum()) for name in names}


def _collected(said: pd.DataFrame, targets: int, wanted: int) -> dict[str, int]:
    by_target = said["ann_id"][said["state"] == "verified"].value_counts()
    return {
        "targets": targets,
        "targets_described": len(by_target),
        "targets_complete": int(by_target.ge(wanted).sum()) if wanted else targets,
        **_counts(said["state"], STATES),
    }


def collection_table(found: dict[str, Any], wanted: int) -> Table:
    splits = list(found["splits"].items())
    columns = ["targets", "targets_described", "targets_complete", *STATES]
    rows = [*splits, ("(all)", found)] if len(splits) > 1 else splits
    data = pd.DataFrame(
        [[split, *map(each.get, columns)] for split, each in rows], columns=["split", *columns]
    )
    notes = [
        f"A target is described once it has a verified expression, and complete with {wanted}.",
        "The other columns count players' expressions. One is verified once another player has found its "
        "target, is waiting if a listener is still to come, and is withheld once reported.",
    ]
    return _count_table("collection", "Expressions collected", data, notes)


def rounds_table(found: dict[str, Any]) -> Table:
    data = pd.DataFrame(
        {"mode": label, "rounds": sum(found["rounds"][mode].values()), **found["rounds"][mode]}
        for mode, label in (MODES | OPTIONAL_MODES).items()
        if mode in found["rounds"]
    )
    notes = [
        f"Players: {found['players']:,}, of whom {found['players_finished']:,} finished.",
        "A queued expression was kept for a later listener. Warm-ups are the dataset's own references.",
    ]
    return _count_table("rounds", "Rounds by mode and outcome", data, notes)


def _count_table(name: str, title: str, data: pd.DataFrame, notes: list[str]) -> Table:
    shown = data.astype(str).rename(columns=lambda column: column.removeprefix("targets_").capitalize())
    return Table(name, title, data, shown, 1, notes)
