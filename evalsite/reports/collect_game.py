"""Reading a game out of the database as plain data."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import Any

import pandas as pd

from analysis.games import GameRecord
from evalsite.corpus.lookup import split_order
from evalsite.errors import InputError
from evalsite.game.counting import verified_in
from evalsite.game.harvest import ref_ids
from evalsite.game.models import Game, Phrase
from evalsite.game.quality import quality_of
from evalsite.game.tally import TIMEOUT, has_failed
from evalsite.studies.models import pseudonym

Row = dict[str, Any]

TARGET = dict.fromkeys(["split", "image_id", "ann_id", "ref_id", "category"], "object")
SAID = {"expression": "Int64"} | dict.fromkeys(["kind", "system", "author", "text"], "object")
EXPRESSIONS = SAID | TARGET | {"verified": "bool", "withheld": "bool", "state": "object"}
ROUNDS = (
    {"round": "int64", "mode": "object", **TARGET, "speaker": "object", "listener": "object", **SAID}
    | {"outcome": "object", "left": "object", "click_x": "float64", "click_y": "float64"}
    | {"points": "int64", "refused": "int64", "dealt_at": "object"}
    | {"seconds_to_speak": "float64", "seconds_to_answer": "float64"}
)
PLAYERS = ["player", "nickname", "consented_at", "finished_at", "points", "credits", "tries"]
PLAYERS += ["checks", "checks_passed", "found", "click_seconds", "same_spot"]
PLAYERS += ["understood", "say_seconds", "same_text", "pasted", "unconfirmed", "excluded"]
LISTENING = {
    "player": "verify",
    "system": "system",
    "filler": "warm-up",
    "practice": "practice",
    "check": "check",
}


def collect_game(game: Game) -> GameRecord:
    if game.state == Game.State.DRAFT:
        raise InputError(f"The game {game.name!r} has not been opened yet.")
    # Play goes on meanwhile. Read in this order, every row that one refers to is there.
    rounds = list(game.rounds.order_by("id").values())
    phrases = list(game.phrases.order_by("id").values())
    players = list(game.players.order_by("number").values())
    quality = {row["player"]: row for row in quality_of(game)}
    verified = set(verified_in(game).values_list("id", flat=True))
    targets = _targets(game)
    barred = {each["id"] for each in players if each["excluded"] or each["unconfirmed"] or each["erased"]}
    unsaid = {phrase["id"] for phrase in phrases if phrase["void"] or phrase["author_id"] in barred}
    kept = {
        number: row
        for number, row in enumerate(rounds, 1)
        if not (row["void"] or row["phrase_id"] in unsaid or {row["speaker_id"], row["listener_id"]} & barred)
    }
    names = {player["id"]: pseudonym(player["number"], False) for player in players}
    compared = [phrase for phrase in phrases if phrase["kind"] in Phrase.STUDIED]
    numbers = {phrase["id"]: number for number, phrase in enumerate(compared, 1)}
    said = {
        phrase["id"]: {key: phrase[key] for key in ("kind", "system", "text")}
        | {"expression": numbers.get(phrase["id"]), "author": names.get(phrase["author_id"])}
        for phrase in phrases
    }
    heard = defaultdict[int | None, Counter[str]](Counter)
    for row in kept.values():
        if not (row["outcome"] == TIMEOUT and row["speaker_id"]):
            heard[row["phrase_id"]][row["outcome"]] += 1
    expressions = [
        phrase
        | said[key]
        | targets[phrase["target_id"]]
        | {"verified": key in verified, "state": _state(phrase, key in verified, heard[key])}
        for phrase in compared
        if (key := phrase["id"]) not in unsaid
    ]
    played = [
        {"round": number} | targets[row["target_id"]] | _round(row, said.get(row["phrase_id"], {}), names)
        for number, row in kept.items()
    ]
    people = [
        player
        | quality[names[player["id"]]]
        | {"consented_at": _time(player["consented_at"]), "finished_at": _time(player["finished_at"])}
        for player in players
    ]
    splits = Counter(game.targets.filter(reserved=False).values_list("split", flat=True))
    facts = {"design": game.design, "digest": game.digest, "state": game.state, "notes": game.notes}
    facts["set_aside"] = {
        "excluded_players": sum(each["excluded"] for each in players),
        "unconfirmed_players": sum(each["unconfirmed"] and not each["excluded"] for each in players),
        "erased_players": sum(each["erased"] for each in players),
        "rounds": len(rounds) - len(kept),
        "expressions": len(unsaid),
    }
    return GameRecord(
        facts | {"splits": {split: splits[split] for split in sorted(splits, key=split_order)}},
        pd.DataFrame(played, columns=list(ROUNDS)).astype(ROUNDS),
        pd.DataFrame(expressions, columns=list(EXPRESSIONS)).astype(EXPRESSIONS),
        pd.DataFrame(people, columns=PLAYERS),
    )


def _targets(game: Game) -> dict[int, Row]:
    ids = ref_ids(game)
    rows = game.targets.values_list(
        "id", "split", "picture__source_id", "object__source_id", "object__category"
    )
    return {
        key: dict(zip(TARGET, (split, picture, found, ids[key], category), strict=True))
        for key, split, picture, found, category in rows
    }


def _state(phrase: Any, verified: bool, heard: Counter[str]) -> str:
    if phrase["kind"] != Phrase.Kind.PLAYER:
        return ""
    if phrase["withheld"] or verified:
        return "withheld" if phrase["withheld"] else "verified"
    return "failed" if has_failed(heard) else "waiting"


def _round(row: Any, said: Row, names: dict[int, str]) -> Row:
    speaker, listener = names.get(row["speaker_id"]), names.get(row["listener_id"])
    x, y = row["click"] or (None, None)
    return said | {
        "mode": ("live" if listener else "speak") if speaker else LISTENING[said["kind"]],
        "speaker": speaker,
        "listener": listener,
        "outcome": row["outcome"] or "running",
        "click_x": x,
        "click_y": y,
        **{key: row[key] for key in ("left", "points", "refused")},
        "dealt_at": _time(row["dealt_at"]),
        "seconds_to_speak": _seconds(row["started_at"], row["spoken_at"]) if speaker else None,
        "seconds_to_answer": _seconds(row["spoken_at"], row["ended_at"]) if listener else None,
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def _seconds(start: datetime | None, end: datetime | None) -> float | None:
    return round((end - start).total_seconds(), 3) if start and end else None
