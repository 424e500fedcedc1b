"""What each player is told. Nothing else about a round may reach a browser."""

from datetime import datetime
from typing import Any, NamedTuple

from django.urls import reverse

from evalsite.game.models import Game, Phrase, Player, Role, Round
from evalsite.game.points import seconds_of
from evalsite.game.rounds import deadline_of
from evalsite.game.shapes import shape_of
from evalsite.game.transaction import Table, role_in, waits_for_work


class Screen(NamedTuple):
    connection: str
    partner_connection: str
    state: dict[str, Any]


def screens_of(table: Table) -> list[Screen]:
    """Make the screen of everyone connected whom the transaction changed."""
    return [screen_of(table, player) for player in table.changed.values() if player.connection]


def screen_of(table: Table, player: Player) -> Screen:
    partner, round = table.partner_of(player), table.round_of(player)
    state = {
        "type": "state",
        "version": player.version,
        "phase": _phase(player, round),
        "you": {
            "nickname": player.nickname,
            "points": player.points,
            "streak": player.streak,
            "credits": player.credits,
            "needed": table.rules.rounds,
            "code": player.finished_at and player.code,
        },
        "partner": partner
        and {
            "nickname": partner.nickname,
            "connected": table.is_present(partner),
            "ready": partner.waits_until is not None,
        },
        "notice": player.notice or None,
        "lobby": player.waits_until
        and {
            "seconds_left": _left(table, player.waits_until),
            "for": _awaited(player),
        },
        "over": _why_over(table.game, player) if player.stopped and not player.waits_until else None,
        "round": round and _round(table, round, player),
    }
    return Screen(
        player.connection, partner.connection if partner and table.is_present(partner) else "", state
    )


def _phase(player: Player, round: Round | None) -> str:
    if round and not round.ended_at:
        return "round"
    if player.waits_until:
        return "lobby"
    return "over" if player.stopped else "result" if round else "home"


def _awaited(player: Player) -> str:
    if waits_for_work(player):
        return "work"
    return "partner" if player.partner_id else "finishing" if player.round_id else "anyone"


def _why_over(game: Game, player: Player) -> str:
    if player.excluded:
        return "done"
    return "exhausted" if game.state == Game.State.OPEN else game.state


def _left(table: Table, until: datetime) -> float:
    return round(max(0, (until - table.now).total_seconds()), 2)


def _round(table: Table, round: Round, player: Player) -> dict[str, Any]:
    shape, role = shape_of(round), role_in(round, player)
    sees_target = role == Role.SPEAKER or round.ended_at
    stage = "listening" if round.spoken_at else "speaking" if round.started_at else "loading"
    phrase = round.phrase if role == Role.LISTENER and round.ended_at else None
    may_be_reported = phrase and (phrase.withheld or not phrase.author_id or player.stopped)
    # The text came after this listener's round was over, and is for a later one.
    came_late = role == Role.LISTENER and round.outcome == Round.Outcome.QUEUED
    return {
        "id": round.key,
        "role": role.value,
        "live": bool(round.speaker_id and round.listener_id and not round.left),
        "practice": bool(round.phrase and round.phrase.kind == Phrase.Kind.PRACTICE),
        "stage": "ended" if round.ended_at else stage,
        "image": {
            "url": reverse("game-picture", args=[round.key]),
            "width": shape.width,
            "height": shape.height,
        },
        "seconds": table.rules.round_seconds,
        "seconds_left": 0 if round.ended_at else _left(table, deadline_of(table, round)),
        "text": round.phrase.text if round.phrase and round.spoken_at and not came_late else None,
        "target": {"box": shape.box, "outline": shape.outline} if sees_target else None,
        "outcome": str(Round.Outcome.ABANDONED if came_late else round.outcome) or None,
        "click": round.click,
        "points": round.points,
        "took": seconds_of(round),
        "reported": bool(may_be_reported) and player.complaints.filter(phrase=round.phrase).exists(),
    }
