"""One transaction on a game. Every change to its players and rounds holds the game's row lock.

The database is the whole truth: sockets only carry requests in and screens out. So any process can
serve any player, and a restart loses nothing that a player has been shown.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.utils import timezone

from evalsite.game.design import GameDesign
from evalsite.game.models import Game, Phrase, Player, Role, Round
from evalsite.storage.database import writing
from evalsite.storage.rows import fetch, put

Kept = TypeVar("Kept", Player, Round)

FRESH = timedelta(seconds=5)
"""A server vouches for its sockets every second. One that has not for this long is taken to have died."""


class Table:
    """Keeps one copy of each player and round that the transaction has loaded."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.rules = GameDesign.model_construct(**game.design)
        self.now = timezone.now()
        self.players: dict[int, Player] = {}
        self.rounds: dict[int, Round] = {}
        self.changed: dict[int, Player] = {}
        self._stored: dict[Player | Round, dict[str, Any]] = {}

    def keep(self, row: Kept) -> Kept:
        self._stored[row] = _values_of(row)
        return row

    def save(self, row: Player | Round) -> None:
        """Write the columns that have changed."""
        before, self._stored[row] = self._stored[row], _values_of(row)
        if changes := {name: value for name, value in self._stored[row].items() if value != before[name]}:
            put(type(row), row.pk, **changes)

    def player(self, key: int) -> Player:
        if key not in self.players:
            self.players[key] = self.keep(fetch(Player, "id", key)[0])
        return self.players[key]

    def round(self, key: int) -> Round:
        if key not in self.rounds:
            self.rounds[key] = round = self.keep(fetch(Round, "id", key)[0])
            if round.phrase_id:
                [round.phrase] = fetch(Phrase, "id", round.phrase_id)
        return self.rounds[key]

    def partner_of(self, player: Player) -> Player | None:
        return self.player(player.partner_id) if player.partner_id else None

    def round_of(self, player: Player) -> Round | None:
        return self.round(player.round_id) if player.round_id else None

    def playing(self, round: Round) -> list[Player]:
        """Those who were dealt the round and have not left it."""
        dealt = [self.player(key) for key in (round.speaker_id, round.listener_id) if key]
        return [player for player in dealt if player.round_id == round.pk]

    def touch(self, *players: Player | None) -> None:
        """Have these players saved, and their screens sent, when the transaction ends."""
        self.changed.update((player.pk, player) for player in players if player)

    def is_present(self, player: Player) -> bool:
        return bool(player.connection) and player.seen_at > self.now - FRESH

    def after(self, seconds: float) -> datetime:
        return self.now + timedelta(seconds=seconds)


def _values_of(row: Player | Round) -> dict[str, Any]:
    return {name: value for name, value in vars(row).items() if name != "_state"}


def role_in(round: Round, player: Player) -> Role:
    return Role.SPEAKER if round.speaker_id == player.pk else Role.LISTENER


def waits_for_work(player: Player) -> bool:
    """Whether there was nothing to deal the player, who is still ready for whatever comes free."""
    return player.stopped and player.waits_until is not None


@contextmanager
def seated(game: int) -> Iterator[Table]:
    with writing():
        table = Table(fetch(Game, "id", game, lock=True)[0])
        yield table
        for player in table.changed.values():
            player.version += 1
            table.save(player)
