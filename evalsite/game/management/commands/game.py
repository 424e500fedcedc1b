import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from evalsite.errors import InputError
from evalsite.game import complaints, lifecycle
from evalsite.game.models import Game
from evalsite.game.progress import players_of, progress_of
from evalsite.terminal import add_actions, listing

ACTIONS = {
    "create": "check a game file, store it as a draft and say what it needs",
    "open": "freeze a draft or resume a paused game, and print the join link",
    "pause": "let nobody new in; those at play can finish",
    "close": "stop playing",
    "status": "say how far the game has got",
    "players": "list the players with their completion codes",
    "reports": "list the expressions that players have reported",
    "restore": "let a reported expression count again",
    "dataset": "store the verified expressions as a new dataset",
}


class Command(BaseCommand):
    help = "Create and run a ReferIt game."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = add_actions(parser, ACTIONS)
        actions["create"].add_argument("file", type=Path)
        for name in ACTIONS.keys() - {"create"}:
            actions[name].add_argument("name")
        actions["open"].add_argument("--reopen", action="store_true", help="even if it has been closed")
        for name in ("status", "players", "reports"):
            actions[name].add_argument("--format", choices=["text", "json"], default="text")
        actions["restore"].add_argument("id", type=int, help="as `game reports` lists it")
        actions["dataset"].add_argument("dataset", help="the new dataset's name")

    def handle(self, *, action: str, **options: Any) -> str:
        output: str = getattr(self, action)(**options)
        return output

    def create(self, file: Path, **_: Any) -> str:
        try:
            plan = lifecycle.create_game(lifecycle.read_game_file(file))
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        design, targets = plan.design, len(plan.drawn)
        listeners = len(design.systems) * design.judgments
        needs = [
            (
                targets,
                f"targets ({sum(not each.alone for each in plan.drawn):,} beside others of their type)",
            ),
            (targets * design.expressions, f"verified expressions ({design.expressions} a target)"),
            (targets * listeners, f"clicks on systems' expressions ({design.judgments} for each)"),
            (listeners + 2 * design.expressions, "distinct players at least (nobody meets a target twice)"),
        ]
        lines = [f"{count:>8,} {what}" for count, what in needs if count]
        notes = [f"Note: {note}" for note in plan.notes]
        return "\n".join([f"Created the draft {design.name!r}. It needs:", *lines, *notes])

    def open(self, name: str, reopen: bool, **_: Any) -> str:
        game = lifecycle.open_game(name, reopen=reopen)
        return f"{_summary(game)}\nWhile `serve` is running, players join at:\n{lifecycle.join_link(game)}"

    def pause(self, name: str, **_: Any) -> str:
        return _summary(lifecycle.pause_game(name))

    def close(self, name: str, **_: Any) -> str:
        return _summary(lifecycle.close_game(name))

    def status(self, name: str, format: str, **_: Any) -> str:
        game = lifecycle.find_game(name)
        link = lifecycle.join_link(game) if game.state == Game.State.OPEN else None
        if format == "json":
            facts = {"name": name, "state": game.state, "link": link}
            return json.dumps(facts | asdict(progress_of(game)), indent=2)
        return _summary(game) + (f"\nJoin link: {link}" if link else "")

    def players(self, name: str, format: str, **_: Any) -> str:
        return listing(players_of(lifecycle.find_game(name)), format, "Nobody has joined yet.")

    def reports(self, name: str, format: str, **_: Any) -> str:
        return listing(complaints.reported_in(lifecycle.find_game(name)), format, "Nothing is reported.")

    def restore(self, name: str, id: int, **_: Any) -> str:
        return f"Restored {complaints.restore(lifecycle.find_game(name), id).text!r}."


def _summary(game: Game) -> str:
    if game.state == Game.State.DRAFT:
        return f"The game {game.name!r} is a draft."
    made = progress_of(game)
    lines = [f"The game {game.name!r} is {game.state}."]
    if made.wanted:
        lines.append(
            f"Verified expressions: {made.verified:,} of {made.wanted:,} ({made.waiting:,} await a listener)"
        )
    if made.judgments_wanted:
        lines.append(f"Clicks on systems' expressions: {made.judgments:,} of {made.judgments_wanted:,}")
    if made.withheld:
        lines.append(f"Reported and withheld: {made.withheld:,} (`game reports` lists them)")
    lines.append(f"Rounds: {made.rounds:,}")
    lines.append(f"Players: {made.players:,} ({made.finished:,} finished, {made.online:,} online)")
    return "\n".join(lines)
