"""A player's way through a game. Each call is one transaction, and its screens go out after the commit."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.utils.translation import gettext

from evalsite.crowd import tokens
from evalsite.crowd.errors import Refusal
from evalsite.crowd.languages.wording import Wording, speaking
from evalsite.game import clock, pairing, points, work_left
from evalsite.game.models import Game, Player
from evalsite.game.moves import Move, Refused
from evalsite.game.nicknames import new_nickname
from evalsite.game.screens import Screen, screens_of
from evalsite.game.transaction import Table, seated

Acted = tuple[Refused | None, list[Screen]]


class Seat(NamedTuple):
    game: int
    player: int
    connection: str


def join(key: str, nonce: str | None = None, *, was_invited: bool = False) -> str:
    """The player's token. Somebody who `was_invited` before a pause is let in during it."""
    game = Game.objects.exclude(state=Game.State.DRAFT).filter(key=key).values_list("id", flat=True).first()
    if game is None:
        raise Refusal("unknown", gettext("This link does not lead to a game. Check that it is whole."), 404)
    identity = tokens.identity_for(key, nonce)
    # With nobody connected there is no pulse to free what was left behind. A refusal must not undo this.
    with seated(game) as table:
        clock.settle_overdue(table)
    with seated(game) as table:
        if not Player.objects.filter(key=identity).exists():
            _admit(table, identity, was_invited)
    return tokens.token_of(identity)


def _admit(table: Table, identity: str, was_invited: bool) -> None:
    game = table.game
    game.require_entry(was_invited=was_invited)
    if not work_left.has_free_work(game):
        # Somebody from a crowd service is paid for nothing when told "full", but waits when told "busy".
        if work_left.held_targets(table):
            raise Refusal(
                "busy", gettext("The last rounds are being played, and one may come free for you."), 429
            )
        raise Refusal(
            "full", gettext("There is nothing to play at the moment. There may be if you try again later.")
        )
    number = game.next_number()
    game.players.create(
        number=number,
        key=identity,
        nickname=new_nickname(game, number),
        code=tokens.new_code(),
        seen_at=table.now,
        active_at=table.now,
    )


def connect(token: str, connection: str) -> tuple[Seat, str, list[Screen]]:
    """Make this the player's one socket. Also returns the one that it replaces."""
    found = Player.objects.filter(key=tokens.identity_in(token)).values_list("game", "id").first()
    if found is None:
        raise tokens.unknown()
    seat = Seat(*found, connection)
    with seated(seat.game) as table:
        player = table.player(seat.player)
        clock.catch_up(table, player)
        earlier, player.connection = player.connection, connection
        player.seen_at = player.active_at = table.now
        table.touch(table.partner_of(player))
        if player.waits_until:
            pairing.get_ready(table, player, alone=False)
        _refresh(table, player)
    return seat, earlier, screens_of(table)


def disconnect(seat: Seat) -> list[Screen]:
    with seated(seat.game) as table:
        player = table.player(seat.player)
        if player.connection == seat.connection:
            player.connection, player.seen_at = "", table.now
            table.touch(player, table.partner_of(player))
    return screens_of(table)


def act(seat: Seat, move: Move, at: datetime) -> Acted:
    with seated(seat.game) as table:
        player, refusal = table.player(seat.player), None
        if player.connection == seat.connection:
            player.seen_at = table.now
            with speaking(lambda: Wording(table.game.design)):
                refusal = move.make(table, player, at)
            _refresh(table, player)
            if player.waits_until:
                table.touch(table.partner_of(player))
    return refusal, screens_of(table)


def _refresh(table: Table, player: Player) -> None:
    if table.game.state == Game.State.CLOSED:
        points.finish(table, player)
    table.touch(player)


def pulse(
    game: int, versions: dict[str, tuple[int, int]], active: Collection[int], watched_since: datetime
) -> tuple[list[str], list[Screen]]:
    """Vouch for one server's sockets, let time pass, and make up for any message that was lost.

    `versions` has each socket's player, and the version that it last showed. Returns the sockets that
    have been replaced, and the screens to send.
    """
    # A closed game can be deleted while somebody still has its last screen open.
    if not Game.objects.filter(pk=game).exists():
        return list(versions), []
    with seated(game) as table:
        players = Player.objects.filter(pk__in=[player for player, _ in versions.values()])
        stored = {key: rest for key, *rest in players.values_list("id", "connection", "version")}
        replaced = [socket for socket, (player, _) in versions.items() if stored[player][0] != socket]
        here = {player: seen for socket, (player, seen) in versions.items() if socket not in replaced}
        Player.objects.filter(pk__in=here).update(seen_at=table.now)
        Player.objects.filter(pk__in=active).update(active_at=table.now)
        for player, seen in here.items():
            if stored[player][1] != seen:
                _refresh(table, table.player(player))
        clock.sweep(table, watched_since)
    return replaced, screens_of(table)
