"""One server's watch over a game, for as long as it has a socket to one of the players."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from typing import Any, ClassVar, TypeVar

from channels.db import DatabaseSyncToAsync
from django.db import close_old_connections
from django.utils import timezone

from evalsite.game import messaging, play
from evalsite.game.leaderboard import Board, board_of
from evalsite.game.messaging import Socket, post
from evalsite.game.moves import Move
from evalsite.game.screens import Screen
from evalsite.storage.database import writing

Result = TypeVar("Result")
Waiting = tuple[Future[play.Acted], play.Seat, Move, datetime]

PULSE = 0.5
BATCH = 25

log = logging.getLogger("django.game")

# Writers take turns anyway. One thread also keeps moves in order: a click that came in time is
# handled before the pulse that would have called time.
_database = ThreadPoolExecutor(1, "game")


async def in_turn(function: Callable[..., Result], *arguments: Any) -> Result:
    result: Result = await DatabaseSyncToAsync(function, thread_sensitive=False, executor=_database)(
        *arguments
    )
    return result


async def deliver(screens: Iterable[Screen]) -> None:
    for screen in screens:
        await post(
            screen.connection, {"type": "show", "state": screen.state, "to": screen.partner_connection}
        )


def _act_on(batch: list[Waiting]) -> None:
    """Make the waiting moves in one commit, and answer none of them before it."""
    try:
        close_old_connections()
        # An error must leave this block: a full disk or a lost connection undoes the earlier moves too.
        with writing():
            results = [play.act(seat, move, at) for _, seat, move, at in batch]
    except Exception as error:
        if len(batch) == 1:
            batch[0][0].set_exception(error)
        else:
            for waiting in batch:
                _act_on([waiting])
    else:
        for (done, *_), result in zip(batch, results, strict=True):
            done.set_result(result)


class Keeper:
    running: ClassVar[dict[int, "Keeper"]] = {}

    def __init__(self, game: int) -> None:
        self.game, self.since = game, timezone.now()
        self.sockets: dict[play.Seat, Socket] = {}
        self.active: set[int] = set()
        self.moves: deque[Waiting] = deque()
        self.task = asyncio.create_task(self._keep())

    @classmethod
    def watch(cls, seat: play.Seat, socket: Socket) -> "Keeper":
        if seat.game not in cls.running:
            cls.running[seat.game] = cls(seat.game)
        keeper = cls.running[seat.game]
        keeper.sockets[seat] = messaging.sockets[seat.connection] = socket
        return keeper

    def forget(self, seat: play.Seat) -> None:
        del self.sockets[seat], messaging.sockets[seat.connection]

    async def act(self, seat: play.Seat, move: Move, at: datetime) -> play.Acted:
        done: Future[play.Acted] = Future()
        self.moves.append((done, seat, move, at))
        _database.submit(self._act_on_waiting)
        return await asyncio.shield(asyncio.wrap_future(done))

    def _act_on_waiting(self) -> None:
        if batch := [self.moves.popleft() for _ in range(min(len(self.moves), BATCH))]:
            _act_on(batch)

    async def _keep(self) -> None:
        was_well = True
        while self.sockets:
            try:
                await self._pulse()
                was_well = True
            except Exception:
                if was_well:
                    log.exception("A game's pulse fails, and is tried again until it works")
                self.since, was_well = timezone.now(), False
            await asyncio.sleep(PULSE)
        del self.running[self.game]

    async def _pulse(self) -> None:
        active, self.active = self.active, set()
        try:
            replaced, screens, board = await in_turn(self._look, active)
        except Exception:
            # Otherwise somebody who typed while the database was away would be taken for idle.
            self.active |= active
            raise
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
