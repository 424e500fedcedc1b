"""Messages to players' sockets, here or on other servers.

Losing one is harmless: the next pulse there notices what has changed. So nothing waits for Redis, and the
game goes on while it is away.
"""

import asyncio
import logging
import secrets
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, Protocol

from channels.layers import channel_layers

from evalsite.game.leaderboard import Board

RETRY_SECONDS = 2
SERVER = secrets.token_hex(8)


class Socket(Protocol):
    """What a server needs of a player's socket."""

    @property
    def version(self) -> int: ...

    async def dispatch(self, message: dict[str, Any]) -> None: ...

    async def show_board(self, board: Board) -> bool: ...


sockets: dict[str, Socket] = {}

_log = logging.getLogger(__name__)
_outbox: deque[dict[str, Any]] = deque(maxlen=5000)
_tasks: dict[object, asyncio.Task[None]] = {}


def new_connection() -> str:
    _keep_running(_receive)
    return f"{SERVER}.{secrets.token_hex(8)}"


async def post(connection: str, message: dict[str, Any]) -> None:
    if socket := sockets.get(connection):
        await socket.dispatch(message)
    elif not connection.startswith(SERVER):
        _outbox.append({"connection": connection, "message": message})
        _keep_running(_send)


def _keep_running(function: Callable[[], Coroutine[Any, Any, None]]) -> None:
    if function not in _tasks or _tasks[function].done():
        _tasks[function] = asyncio.create_task(function())


async def _send() -> None:
    while _outbox:
        letter = _outbox.popleft()
        try:
            await channel_layers["default"].group_send(letter["connection"].partition(".")[0], letter)
        except Exception as error:
            _log.warning("Game messages cannot reach other servers: %s", error)
            await asyncio.sleep(RETRY_SECONDS)
            _outbox.clear()


async def _receive() -> None:
    """Pass on other servers' messages. After a lost connection, Redis's client subscribes by itself."""
    layer = channel_layers["default"]
    while True:
        try:
            inbox = await layer.new_channel()
            await layer.group_add(SERVER, inbox)
            while True:
                letter = await layer.receive(inbox)
                if socket := sockets.get(letter["connection"]):
                    await socket.dispatch(letter["message"])
        except Exception as error:
            _log.warning("Game messages cannot come from other servers: %s", error)
            await asyncio.sleep(RETRY_SECONDS)
