"""A game as one folder: its rounds, design, tables and figures."""

from pathlib import Path

import pandas as pd

from analysis.games.record import GameRecord
from analysis.games.report import build_report
from analysis.studies.folder import read_facts, read_typed, write_export

MEANINGS = {
    "round": "The round's number, in the order dealt.",
    "mode": "live (two players), speak (a lone speaker), or a lone listener with a player's expression "
    "(verify), a system's (system) or one of the dataset's references (warm-up, practice or check).",
    "split": "The target's split.",
    "image_id": "The picture's id in the dataset's own files.",
    "ann_id": "The target object's id there.",
    "ref_id": "The target's id in dataset/, which is its id in the source dataset if it has one.",
    "category": "The target's category.",
    "speaker": "The player who spoke, live or alone. Empty for a recording.",
    "listener": "The player who listened.",
    "expression": "The expression's number in this game. Empty for a reference, or if nothing was said.",
    "kind": "Whose expression it is: player, system, filler (a warm-up), practice or check.",
    "system": "The system. human is one of the dataset's references.",
    "author": "The player who wrote the expression.",
    "text": "The expression, as listeners saw it.",
    "outcome": "success, miss, timeout, queued, reported, abandoned, or running.",
    "left": "Who left the round first, if anyone did: speaker or listener.",
    "click_x": "In the picture's pixels, from the left. Empty without a click.",
    "click_y": "Likewise, from the top.",
    "points": "Points earned.",
    "refused": "The speaker's attempts that had a banned word.",
    "dealt_at": "When the round was dealt, in ISO 8601 and UTC.",
    "seconds_to_speak": "From the picture's appearing until the speaker sent the expression.",
    "seconds_to_answer": "From its appearing until the listener's turn ended, by the server's clock.",
    "counted": "Whether the round is in the comparison of systems.",
    "verified": "Whether a listener found the target of a player's expression.",
    "withheld": "Whether a player's expression was reported, and not restored since.",
    "state": "Of a player's expression: verified, waiting, failed or withheld.",
    "player": "A pseudonym that holds within this game.",
    "nickname": "The generated name on the leaderboard.",
    "consented_at": "When the player joined, in ISO 8601 and UTC.",
    "finished_at": "When they had played enough rounds. Empty if they have not.",
    "credits": "Their rounds that count towards finishing.",
    "tries": "Rounds in which they did their part.",
    "checks": "Hidden checks that they answered.",
    "checks_passed": "Those in which they found the target.",
    "found": "The share of their other answers that found the target, but for excluded or erased texts.",
    "click_seconds": "Their median time to click.",
    "same_spot": "The largest share of their last 200 clicks within 3% of the picture of one of them.",
    "understood": "The share of answers to their texts that found the target, but for excluded players'.",
    "say_seconds": "Their median time to write an expression.",
    "same_text": "The share of their expressions that are their commonest one.",
    "pasted": "How many of their expressions had pasted text, as their browser says.",
    "unconfirmed": "Whether a crowd service has yet to vouch for them. If so, their work is left out.",
    "excluded": "Why their work is left out. Empty unless they are excluded.",
    "withdrew": "Whether they took their consent back.",
    "erased": "Whether they had their work erased too. If so, their score and measures are empty.",
}
TYPES = (
    dict.fromkeys(["round", "expression", "points", "refused", "credits", "tries"], "integer")
    | dict.fromkeys(["checks", "checks_passed", "pasted"], "integer")
    | dict.fromkeys(["click_x", "click_y", "seconds_to_speak", "seconds_to_answer", "found"], "number")
    | dict.fromkeys(["click_seconds", "same_spot", "understood", "say_seconds", "same_text"], "number")
    | dict.fromkeys(["counted", "verified", "withheld", "unconfirmed", "withdrew", "erased"], "true/false")
)
"""Of the columns that are not text."""

README = """\
# Export of a Refstudy game

{warnings}Signature: `{signature}`

| Path | What it holds |
|---|---|
| `rounds.csv` | a row for each round, however it ended |
| `expressions.csv` | a row for each expression of a player or a system; join on `expression` |
| `players.csv` | a row for each player, with measures of how they played, even if their work is set aside |
| `dictionary.csv` | the meaning of every column of those three |
| `game.json` | the frozen design with all its wording |
| `report.json` | every result, unrounded |
| `tables/` | each table as CSV, XLSX, Markdown and LaTeX |
| `figures/` | each figure as PDF, SVG and PNG, if systems were tested |
| `dataset/`, `images/` | the verified expressions and their pictures in the UNC layout, if there are any |

`refstudy import_dataset NAME dataset` imports the last.

The CSV files also hold expressions that players reported as offensive. They are UTF-8 with a byte-order mark.
To get a text as typed, remove one apostrophe from its front, if it has any: that keeps a spreadsheet from
taking it for a formula.
"""


def write_folder(record: GameRecord, folder: Path) -> None:
    write_export(folder, build_report(record), data_files(record), ("game.json", record.game), README)


def read_folder(folder: Path) -> GameRecord:
    """Read what `refstudy export` wrote of a game. An empty cell is a missing value."""
    game = read_facts(folder / "game.json")
    rounds, expressions, players = (
        read_typed(folder / f"{name}.csv", lambda column: TYPES.get(column, "text")).replace("", None)
        for name in ("rounds", "expressions", "players")
    )
    return GameRecord(game, rounds.drop(columns="counted"), expressions, players)


def data_files(record: GameRecord) -> dict[str, pd.DataFrame]:
    rounds = record.rounds.assign(counted=record.rounds["round"].isin(record.counted["round"]))
    files = {"rounds.csv": rounds, "expressions.csv": record.expressions, "players.csv": record.players}
    files["dictionary.csv"] = pd.DataFrame(
        {"file": name, "column": column, "meaning": MEANINGS[column]}
        for name, frame in files.items()
        for column in frame.columns
    )
    return files
