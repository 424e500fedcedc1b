"""Games as a `crowd.kind.Kind`."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import lazy

from evalsite.crowd.design_file import checked
from evalsite.crowd.kind import Kind, if_still_there
from evalsite.crowd.languages.formats import listed
from evalsite.game import draw, exclusions, lifecycle, needs, play, progress, withdrawal, work_left
from evalsite.game.copies import datasets_made_from
from evalsite.game.design import GameDesign
from evalsite.game.models import Complaint, Exclusion, Game, Meeting, Player
from evalsite.game.system_copies import frozen_texts, systems_copied_from

SHOWN = ("title", "consent", "instructions", "rounds", "banned", "max_length", "round_seconds", "live")
GONE = timedelta(minutes=2)
"""A player who has not been connected for so long is no longer at play."""


def _rules(game: Game) -> list[str]:
    rules = GameDesign.model_validate(game.design)
    return [f"missing more than {rules.check_misses} of the checks"] * (rules.check_misses < rules.checks)


def _page(game: Game) -> tuple[str, dict[str, Any]]:
    shown = {name: game.design[name] for name in SHOWN}
    if shown["round_seconds"] % 1 == 0:
        shown["round_seconds"] = int(shown["round_seconds"])
    return "game/play.html", shown | {"banned_list": lazy(listed, str)(shown["banned"])}


def _has_free_work(game: Game) -> bool:
    return work_left.has_free_work(game) or game.rounds.filter(due_at__lt=timezone.now()).exists()


def _admit(game: Game, nonce: str, _address: str, _holds_a_place: bool, was_invited: bool) -> dict[str, Any]:
    return {"token": play.join(game.key, nonce, was_invited=was_invited)}


def _rows(game: Game) -> list[QuerySet[Any]]:
    theirs = [model.objects.filter(player__game=game) for model in (Complaint, Meeting, Exclusion)]
    return [*theirs, game.rounds.all(), game.phrases.all(), game.players.all(), game.targets.all()]


def _contents(game: Game) -> dict[str, int]:
    said = game.phrases.exclude(author=None)
    return {"player": game.players.count(), "round": game.rounds.count(), "expression": said.count()}


def _at_work(game: Game) -> int:
    there = game.players.filter(seen_at__gt=timezone.now() - GONE, withdrew=False)
    return 0 if game.state == Game.State.CLOSED else there.count()


GAME = Kind[Game, Player, draw.Plan](
    model=Game,
    reads=lambda keys: keys.get("task", "game") == "game",  # Only a game's file may leave `task` out.
    design=partial(checked, GameDesign),
    draw=draw.make_plan,
    foresee=draw.foresee,
    outline=needs.outline_of,
    first_pictures=lifecycle.first_pictures,
    freeze=if_still_there(lifecycle.freeze),
    resume=lifecycle.resume,
    close=lifecycle.close,
    exclude=exclusions.exclude_player,
    reinstate=exclusions.reinstate_player,
    work="work",
    reason_to_reopen="let players in again",
    withdraw=withdrawal.withdraw,
    erase_texts=withdrawal.erase_recordings,
    frozen_texts=frozen_texts,
    rows=_rows,
    contents=_contents,
    at_work=_at_work,
    harvests=datasets_made_from,
    copied_into=systems_copied_from,
    progress=progress.progress_of,
    time_left=progress.time_left,
    tallies=progress.tallies_of,
    rules=_rules,
    silent=lambda game: game.players.filter(tries=0),
    page=_page,
    guide="game/guide.html",
    trials=lambda game: game.design["rounds"] + game.design.get("practice", 0),
    needed=needs.players_needed,
    has_free_work=_has_free_work,
    admit=_admit,
)
