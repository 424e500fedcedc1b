from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from django.db.models import Count

from evalsite.cli.commands import listing
from evalsite.crowd.commands import LifecycleCommand
from evalsite.game import complaints
from evalsite.game.counted_expressions import omission_of
from evalsite.game.kind import GAME
from evalsite.game.models import Game
from evalsite.game.progress import players_of, progress_of
from evalsite.game.quality import quality_of
from evalsite.game.to_dataset import harvest_warnings, store_harvest

ACTIONS = {
    "create": "check a game file, store it as a draft and say what it needs",
    "open": "freeze a draft or resume a paused game, and print the join link",
    "pause": "let nobody new in; those at play can finish",
    "close": "stop playing",
    "status": "say how far the game has got",
    "players": "list the players with their completion codes, and how they played",
    "exclude": "stop counting a player's expressions and clicks, and reopen their places",
    "reinstate": "revoke an exclusion",
    "reports": "list the expressions that players have reported",
    "restore": "let a reported expression count again",
    "dataset": "store the verified expressions as a new dataset",
}
FOLDED = ("checks", "checks_passed", "unconfirmed", "excluded", "withdrew", "erased")


class Command(LifecycleCommand[Game]):
    help = "Create and run a ReferIt game."
    actions = ACTIONS
    listings = ("status", "players", "reports")
    kind, places = GAME, "places"
    excluded = ". Texts and answers set aside: {:,}."
    reinstated = ". Texts and answers that count again: {:,}."

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        super().add_options(actions)
        actions["restore"].add_argument("id", type=int, help="as `game reports` lists it")
        actions["dataset"].add_argument("dataset", help="the new dataset's name")

    def summary(self, subject: Game) -> list[str]:
        made, lines = progress_of(subject), []
        if made.wanted:
            lines.append(
                f"Verified expressions: {made.verified:,} of {made.wanted:,} "
                f"({made.waiting:,} await a listener)"
            )
        if made.judgments_wanted:
            lines.append(f"Clicks on systems' expressions: {made.judgments:,} of {made.judgments_wanted:,}")
        if made.withheld:
            lines.append(f"Reported and withheld: {made.withheld:,} (`game reports` lists them)")
        lines.append(f"Rounds: {made.rounds:,}")
        lines.append(f"Players: {made.players:,} ({made.finished:,} finished, {made.online:,} online)")
        return [*lines, *filter(None, [omission_of(subject)])]

    def players(self, name: str, format: str, **_: Any) -> str:
        game = self.find(name)
        people, quality = players_of(game), quality_of(game)
        if format == "json" or not people:
            rows = [person | measures for person, measures in zip(people, quality, strict=False)]
            return listing(rows, format, "Nobody has joined yet.")
        return "\n\n".join(listing(rows, format, "") for rows in (people, list(map(_brief, quality))))

    def reports(self, name: str, format: str, **_: Any) -> str:
        return listing(complaints.reported_in(self.find(name)), format, "Nothing is reported.")

    def restore(self, name: str, id: int, **_: Any) -> str:
        return f"Restored {complaints.restore(self.find(name), id).text!r}."

    def dataset(self, name: str, dataset: str, **_: Any) -> str:
        game = self.find(name)
        made = store_harvest(game, dataset).dataset
        counts = made.targets.aggregate(targets=Count("id", distinct=True), said=Count("references"))
        stored = f"{dataset} has {counts['said']:,} verified expressions for {counts['targets']:,} targets."
        notes = filter(None, [omission_of(game), *harvest_warnings(made)])
        return "\n".join([stored, *(f"Note: {note}" for note in notes)])


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    """Narrow enough for a terminal."""
    shown = {key.replace("_", "\n"): value for key, value in row.items() if key not in FOLDED}
    standing = f"excluded: {row['excluded']}" if row["excluded"] else "unconfirmed" * row["unconfirmed"]
    left = ["withdrew" * row["withdrew"], "erased" * row["erased"]]
    standing = ", ".join(filter(None, [*left, standing]))
    passed = f"{row['checks_passed']} of {row['checks']}" if row["checks"] else None
    return {"player": row["player"], "checks\npassed": passed} | shown | {"standing": standing}
