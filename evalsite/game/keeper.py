"""One server's watch over a game, for as long as it has a socket to one of the players."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from channels.db import DatabaseSyncToAsync
from channels.exceptions import ChannelFull
from channels.layers import get_channel_layer
from django.utils import timezone

from evalsite.game import play
from evalsite.game.board import Board, board_of
from evalsite.game.screens import Screen

if TYPE_CHECKING:
    from evalsite.game.consumer import PlayerSocket

Result = TypeVar("Result")

PULSE = 0.5

log = logging.getLogger("django.game")

# Writers take turns anyway. One thread also keeps moves in order: a click that came in time is
# handled before the pulse that would have called time.
_database = ThreadPoolExecutor(1, "game")
_sockets: dict[str, "PlayerSocket"] = {}


async def in_turn(function: Callable[..., Result], *arguments: Any) -> Result:
    result: Result = await DatabaseSyncToAsync(function, thread_sensitive=False, executor=_database)(
        *arguments
    )
    return result


async def post(connection: str, message: dict[str, Any]) -> None:
    """To a socket of any server. Losing it is harmless: the next pulse there notices what has changed."""
    try:
        if socket := _sockets.get(connection):
            await socket.dispatch(message)
        elif layer := get_channel_layer():
            await layer.send(connection, message)
    except ChannelFull:
        pass
    except Exception:
        log.exception("A game message was not delivered")


async def deliver(screens: Iterable[Screen]) -> None:
    for screen in screens:
        await post(
            screen.connection, {"type": "show", "state": screen.state, "to": screen.partner_connection}
        )


class Keeper:
    running: ClassVar[dict[int, "Keeper"]] = {}

    def __init__(self, game: int) -> None:
        self.game, self.since = game, timezone.now()
        self.sockets: dict[play.Seat, PlayerSocket] = {}
        self.active: set[int] = set()
        self.task = asyncio.create_task(self._keep())

    @classmethod
    def watch(cls, seat: play.Seat, socket: "PlayerSocket") -> "Keeper":
        if seat.game not in cls.running:
            cls.running[seat.game] = cls(seat.game)
        keeper = cls.running[seat.game]
        keeper.sockets[seat] = _sockets[seat.connection] = socket
        return keeper

    def forget(self, seat: play.Seat) -> None:
        del self.sockets[seat], _sockets[seat.connection]

    async def _keep(self) -> None:
        while self.sockets:
            try:
                await self._pulse()
            except Exception:
                log.exception("A game's pulse failed")
                self.since = timezone.now()
            await asyncio.sleep(PULSE)
        del self.running[self.game]

    async def _pulse(self) -> None:
        active, self.active = self.active, set()
        replaced, screens, board = await in_turn(self._look, active)
        for connection in replaced:
            await post(connection, {"type": "replaced"})
        await deliver(screens)
        for socket in list(self.sockets.values()):
            await socket.show_board(board)

    def _look(self, active: set[int]) -> tuple[list[str], list[Screen], Board]:
        # Read in the database's thread, after the moves that were in line, so that few look out of date.
        versions = {seat.connection: (seat.player, s.version) for seat, s in self.sockets.copy().items()}
        return *play.pulse(self.game, versions, active, self.since), board_of(self.game)
