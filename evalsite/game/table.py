"""One transaction on a game. Every change to its players and rounds holds the game's row lock.

The database is the whole truth: sockets only carry requests in and screens out. So any process can
serve any player, and a restart loses nothing that a player has been shown.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.utils import timezone

from evalsite.database import writing
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, Player, Role, Round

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

    def player(self, key: int) -> Player:
        if key not in self.players:
            self.players[key] = Player.objects.get(pk=key)
        return self.players[key]

    def round(self, key: int) -> Round:
        if key not in self.rounds:
            self.rounds[key] = Round.objects.select_related("target", "phrase").get(pk=key)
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


def role_in(round: Round, player: Player) -> Role:
    return Role.SPEAKER if round.speaker_id == player.pk else Role.LISTENER


@contextmanager
def seated(game: int) -> Iterator[Table]:
    with writing():
        table = Table(Game.objects.select_for_update().only("name", "design", "state", "key").get(pk=game))
        yield table
        for player in table.changed.values():
            player.version += 1
            player.save()
