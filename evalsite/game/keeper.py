"""One server's watch over a game, for as long as it has a socket to one of the players."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from channels.db import DatabaseSyncToAsync
from channels.exceptions import ChannelFull
from channels.layers import get_channel_layer
from django.db import close_old_connections
from django.utils import timezone

from evalsite.database import writing
from evalsite.game import play
from evalsite.game.board import Board, board_of
from evalsite.game.moves import Move
from evalsite.game.screens import Screen

if TYPE_CHECKING:
    from evalsite.game.consumer import PlayerSocket

Result = TypeVar("Result")

PULSE = 0.5
BATCH = 25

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


def _attempt(*move: Any) -> play.Acted | Exception:
    try:
        return play.act(*move)
    except Exception as error:
        return error


class Keeper:
    running: ClassVar[dict[int, "Keeper"]] = {}

    def __init__(self, game: int) -> None:
        self.game, self.since = game, timezone.now()
        self.sockets: dict[play.Seat, PlayerSocket] = {}
        self.active: set[int] = set()
        self.moves: deque[tuple[Future[play.Acted], play.Seat, Move, datetime]] = deque()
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

    async def act(self, seat: play.Seat, move: Move, at: datetime) -> play.Acted:
        done: Future[play.Acted] = Future()
        self.moves.append((done, seat, move, at))
        _database.submit(self._act_on_waiting)
        return await asyncio.shield(asyncio.wrap_future(done))

    def _act_on_waiting(self) -> None:
        """Under load many moves share one commit. None is answered before it."""
        batch = [self.moves.popleft() for _ in range(min(len(self.moves), BATCH))]
        if not batch:
            return
        try:
            close_old_connections()
            with writing():
                results = [_attempt(*move) for _, *move in batch]
        except Exception as error:
            results = [error] * len(batch)
        for (done, *_), result in zip(batch, results, strict=True):
            if isinstance(result, Exception):
                done.set_exception(result)
            else:
                done.set_result(result)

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
            if await socket.show_board(board):
                # Sending never yields by itself, and pointers would wait behind a whole crowd's boards.
                await asyncio.sleep(0)

    def _look(self, active: set[int]) -> tuple[list[str], list[Screen], Board]:
        # Read in the database's thread, after the moves that were in line, so that few look out of date.
        versions = {seat.connection: (seat.player, s.version) for seat, s in self.sockets.copy().items()}
        return *play.pulse(self.game, versions, active, self.since), board_of(self.game)
