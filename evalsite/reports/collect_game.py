"""Reading a game out of the database as plain data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

import pandas as pd
from pydantic_core import from_json

from analysis.games.record import GameRecord
from evalsite.corpus.lookup import split_order
from evalsite.crowd.names import pseudonym
from evalsite.game.counted_expressions import verified_in
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, Phrase
from evalsite.game.quality import quality_of
from evalsite.game.tally import TIMEOUT, has_failed
from evalsite.game.to_dataset import ref_ids
from evalsite.reports.frames import as_text, frame_of, in_order
from evalsite.reports.snapshot import snapshot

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
PLAYERS += ["withdrew", "erased"]
SCORE = ["points", "credits", "tries"]
COUNTS = dict.fromkeys([*SCORE, "checks", "checks_passed", "pasted"], "Int64")
"""They are empty for a player whose work was erased."""
PHRASE = ["id", "target_id", "kind", "system", "author_id", "text", "void", "withheld"]
LISTENING = {
    "player": "verify",
    "system": "system",
    "filler": "warm-up",
    "practice": "practice",
    "check": "check",
}


class Played(NamedTuple):
    """A game at one moment."""

    record: GameRecord
    harvested: set[int]
    """The primary keys of the expressions that go into its dataset."""


def collect_game(game: Game) -> GameRecord:
    game.require_opened()
    with snapshot():
        return _collect(Game.objects.get(pk=game.pk))


def _collect(game: Game) -> GameRecord:
    phrases = list(game.phrases.order_by("id").values(*PHRASE))
    for phrase in phrases:
        phrase["system"] = game.label(phrase["system"])
    players = list(game.players.order_by("number").values())
    quality = {row["player"]: row for row in quality_of(game)}
    verified = set(verified_in(game).values_list("id", flat=True))
    targets = _targets(game)
    barred = {each["id"] for each in players if each["excluded"] or each["unconfirmed"] or each["erased"]}
    unsaid = {phrase["id"] for phrase in phrases if phrase["void"] or phrase["author_id"] in barred}
    names = {player["id"]: pseudonym(player["number"], False) for player in players}
    compared = [phrase for phrase in phrases if phrase["kind"] in Phrase.STUDIED]
    numbers = {phrase["id"]: number for number, phrase in enumerate(compared, 1)}
    said = {
        phrase["id"]: {key: phrase[key] for key in ("kind", "system", "text")}
        | {"expression": numbers.get(phrase["id"]), "author": names.get(phrase["author_id"])}
        for phrase in phrases
    }
    heard = defaultdict[int | None, Counter[str]](Counter)

    def kept() -> Iterator[Row]:
        for number, row in enumerate(_stored_rounds(game), 1):
            if row["void"] or row["phrase_id"] in unsaid or {row["speaker_id"], row["listener_id"]} & barred:
                continue
            if not (row["outcome"] == TIMEOUT and row["speaker_id"]):
                heard[row["phrase_id"]][row["outcome"]] += 1
            what = targets[row["target_id"]] | _round(row, said.get(row["phrase_id"], {}), names)
            yield {"round": number} | what

    played = _frame(kept(), ROUNDS)
    expressions = (
        phrase
        | said[key]
        | targets[phrase["target_id"]]
        | {"verified": key in verified, "state": _state(phrase, key in verified, heard[key])}
        for phrase in compared
        if (key := phrase["id"]) not in unsaid
    )
    people = [
        player
        | quality[names[player["id"]]]
        | {"consented_at": _time(player["consented_at"]), "finished_at": _time(player["finished_at"])}
        | dict.fromkeys(SCORE if player["erased"] else ())
        for player in players
    ]
    splits = Counter(game.targets.filter(reserved=False).values_list("split", flat=True))
    design = in_order(game.labelled_design, list(GameDesign.model_fields))
    facts = {"design": design, "digest": game.digest, "state": game.state, "notes": game.labelled_notes}
    facts |= game.renames
    facts["set_aside"] = {
        "excluded_players": sum(each["excluded"] for each in players),
        "unconfirmed_players": sum(each["unconfirmed"] and not each["excluded"] for each in players),
        "erased_players": sum(each["erased"] for each in players),
        "rounds": game.rounds.count() - len(played),
        "expressions": len(unsaid),
    }
    if erased := game.phrases.filter(erased=True).count():
        facts["erased_texts"] = erased
    return GameRecord(
        facts | {"splits": {split: splits[split] for split in sorted(splits, key=split_order)}},
        played,
        _frame(expressions, EXPRESSIONS),
        pd.DataFrame(people, columns=PLAYERS).astype(COUNTS),
    )


def _frame(rows: Iterable[Row], types: Mapping[str, str]) -> pd.DataFrame:
    return frame_of((list(map(row.get, types)) for row in rows), types)


def _stored_rounds(game: Game) -> Iterator[Row]:
    plain = ["target_id", "phrase_id", "speaker_id", "listener_id", "outcome", "left", "points", "refused"]
    converted = ["click", "dealt_at", "started_at", "spoken_at", "ended_at"]
    rows = game.rounds.order_by("id").values_list(*plain, "void", *map(as_text, converted))
    names = [*plain, "void", *converted]
    for *values, click, dealt, started, spoken, ended in rows.iterator():
        times = [
            text and datetime.fromisoformat(text).replace(tzinfo=UTC)
            for text in (dealt, started, spoken, ended)
        ]
        yield dict(zip(names, [*values, click and from_json(click), *times], strict=True))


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
