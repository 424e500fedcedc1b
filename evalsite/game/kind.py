"""Games as a `crowd.kind.Kind`."""

from functools import partial
from typing import Any

from django.utils import timezone

from evalsite.crowd.design_file import checked
from evalsite.crowd.kind import Kind
from evalsite.game import draw, exclusions, lifecycle, needs, play, progress, withdrawal, work_left
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, Player
from evalsite.game.system_copies import frozen_texts

SHOWN = ("title", "consent", "instructions", "rounds", "banned", "max_length", "round_seconds", "live")


def _rules(game: Game) -> list[str]:
    rules = GameDesign.model_validate(game.design)
    return [f"missing more than {rules.check_misses} of the checks"] * (rules.check_misses < rules.checks)


def _has_free_work(game: Game) -> bool:
    return work_left.has_free_work(game) or game.rounds.filter(due_at__lt=timezone.now()).exists()


def _admit(game: Game, nonce: str, _address: str, _holds_a_place: bool, was_invited: bool) -> dict[str, Any]:
    return {"token": play.join(game.key, nonce, was_invited=was_invited)}


GAME = Kind[Game, Player, draw.Plan](
    model=Game,
    reads=lambda keys: keys.get("task", "game") == "game",  # Only a game's file may leave `task` out.
    design=partial(checked, GameDesign),
    draw=draw.make_plan,
    outline=needs.outline_of,
    first_pictures=lifecycle.first_pictures,
    freeze=lifecycle.freeze,
    resume=lifecycle.resume,
    close=lifecycle.close,
    exclude=exclusions.exclude_player,
    reinstate=exclusions.reinstate_player,
    work="work",
    reason_to_reopen="let players in again",
    withdraw=withdrawal.withdraw,
    erase_texts=withdrawal.erase_recordings,
    frozen_texts=frozen_texts,
    progress=progress.progress_of,
    time_left=progress.time_left,
    tallies=progress.tallies_of,
    rules=_rules,
    silent=lambda game: game.players.filter(tries=0),
    page=lambda game: ("game/play.html", {name: game.design[name] for name in SHOWN}),
    guide="game/guide.html",
    trials=lambda game: game.design["rounds"] + game.design.get("practice", 0),
    needed=needs.players_needed,
    has_free_work=_has_free_work,
    admit=_admit,
)
