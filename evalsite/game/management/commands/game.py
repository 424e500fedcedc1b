from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db.models import Count

from evalsite.game import complaints, lifecycle
from evalsite.game.harvest import harvest_warnings, store_harvest
from evalsite.game.models import Game
from evalsite.game.progress import players_of, progress_of
from evalsite.studies.commands import LifecycleCommand, status_text
from evalsite.terminal import listing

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


class Command(LifecycleCommand):
    help = "Create and run a ReferIt game."
    actions = ACTIONS
    listings = ("status", "players", "reports")

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        super().add_options(actions)
        actions["restore"].add_argument("id", type=int, help="as `game reports` lists it")
        actions["dataset"].add_argument("dataset", help="the new dataset's name")

    def draft(self, file: Path) -> tuple[str, list[tuple[int, str]], list[str]]:
        plan = lifecycle.create_game(lifecycle.read_game_file(file))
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
        return design.name, needs, plan.notes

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
        facts = {"name": name, "state": game.state} | asdict(progress_of(game))
        return status_text(format, link, facts, lambda: _summary(game))

    def players(self, name: str, format: str, **_: Any) -> str:
        return listing(players_of(lifecycle.find_game(name)), format, "Nobody has joined yet.")

    def reports(self, name: str, format: str, **_: Any) -> str:
        return listing(complaints.reported_in(lifecycle.find_game(name)), format, "Nothing is reported.")

    def restore(self, name: str, id: int, **_: Any) -> str:
        return f"Restored {complaints.restore(lifecycle.find_game(name), id).text!r}."

    def dataset(self, name: str, dataset: str, **_: Any) -> str:
        made = store_harvest(lifecycle.find_game(name), dataset).dataset
        counts = made.targets.aggregate(targets=Count("id", distinct=True), said=Count("references"))
        stored = f"{dataset} has {counts['said']:,} verified expressions for {counts['targets']:,} targets."
        return "\n".join([stored, *(f"Note: {warning}" for warning in harvest_warnings(made))])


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
