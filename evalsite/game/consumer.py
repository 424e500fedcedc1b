"""A player's WebSocket. A token travels in the first message, so there is no cookie to forge one with."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.db import InterfaceError, OperationalError
from django.utils import timezone
from pydantic import ValidationError

from evalsite.crowd.errors import Refusal
from evalsite.game import messaging, play
from evalsite.game.game_loop import Keeper, deliver, in_turn
from evalsite.game.leaderboard import Board
from evalsite.game.moves import Hello, Move, Signal, messages, refused

HELLO_SECONDS = 5
SIGNALS_A_SECOND = 40
MOVES_A_SECOND = 10
BOARD_SECONDS = 5
NO_HELLO, TRY_AGAIN = 4408, 4503
"""Close codes."""

# Any other way round would give the target away: the speaker's pointer shows it, and a speaker who
# saw the listener's before writing could just say "there".
RELAYED = {"typing": ("speaker", "speaking"), "pointer": ("listener", "listening")}


class _Rate:
    def __init__(self, most: int) -> None:
        self.most, self.began, self.count = most, time.monotonic(), 0

    def allows(self) -> bool:
        if time.monotonic() >= self.began + 1:
            self.began, self.count = time.monotonic(), 0
        self.count += 1
        return self.count <= self.most

    async def wait_for_turn(self) -> None:
        """Nothing is dropped, and nothing more is read from the socket meanwhile."""
        while not self.allows():
            await asyncio.sleep(self.began + 1 - time.monotonic())


class PlayerSocket(AsyncJsonWebsocketConsumer):
    # Naming no layer keeps Channels from subscribing for each socket, which fails while Redis is away.
    channel_layer_alias = ""
    seat: play.Seat | None = None
    keeper: Keeper
    state: dict[str, Any] = {}
    board: dict[str, Any] = {}
    board_moment = (0, 0)
    partner = ""

    @property
    def version(self) -> int:
        return int(self.state.get("version", -1))

    async def __call__(self, *arguments: Any) -> None:
        self.channel_name = messaging.new_connection()
        self.signals, self.moves = _Rate(SIGNALS_A_SECOND), _Rate(MOVES_A_SECOND)
        # Room for the signals that pile up during a stall, so that a click behind them is not late.
        self.frames = _Rate(10 * SIGNALS_A_SECOND)
        try:
            async with asyncio.timeout(HELLO_SECONDS) as self.patience:
                await super().__call__(*arguments)
        except TimeoutError:
            await self._hang_up(NO_HELLO)
        except (OperationalError, InterfaceError):
            # The page connects again, and repeats what it has not seen stored.
            await self._hang_up(TRY_AGAIN)
        finally:
            if self.seat:
                self.keeper.forget(self.seat)
                with suppress(OperationalError, InterfaceError):
                    await deliver(await in_turn(play.disconnect, self.seat))

    async def _hang_up(self, code: int) -> None:
        with suppress(OSError, RuntimeError):
            await self.close(code)

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels' own goes to another thread before each message, to tidy database connections."""
        await getattr(self, get_handler_name(message))(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **_: Any) -> None:
        await self.frames.wait_for_turn()
        try:
            message = messages.validate_json(text_data or "")
        except ValidationError as error:
            problem = error.errors()[0]
            await self.moves.wait_for_turn()
            await self.tell(refused("invalid", f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."))
            return
        if isinstance(message, Signal):
            await self._signal(message)
            return
        await self.moves.wait_for_turn()
        if isinstance(message, Hello) and not self.seat:
            await self._greet(message.token)
        elif isinstance(message, Move) and self.seat:
            refusal, screens = await self.keeper.act(self.seat, message, timezone.now())
            await deliver(screens)
            if refusal:
                await self.tell(refusal)
        else:
            await self.tell(refused("invalid", "Say hello first, and once."))

    async def _greet(self, token: str) -> None:
        # A slow database is not the player's fault.
        self.patience.reschedule(None)
        try:
            self.seat, earlier, screens = await in_turn(play.connect, token, self.channel_name)
        except Refusal as refusal:
            await self.tell(refused(refusal.code, str(refusal)), close=True)
            return
        self.keeper = Keeper.watch(self.seat, self)
        if earlier:
            await messaging.post(earlier, {"type": "replaced"})
        await deliver(screens)

    async def _signal(self, signal: Signal) -> None:
        if not self.signals.allows():
            return
        if signal.type == "ping":
            await self.tell({"type": "pong"})
        elif self.seat and (round := self.state.get("round")):
            self.keeper.active.add(self.seat.player)
            if self.partner and (round["role"], round["stage"]) == RELAYED[signal.type]:
                point = {"point": signal.point} if signal.type == "pointer" else {}
                await messaging.post(self.partner, {"type": "relay", "signal": {"type": signal.type} | point})

    async def relay(self, message: dict[str, Any]) -> None:
        await self.tell(message["signal"])

    async def show(self, message: dict[str, Any]) -> None:
        """Screens from different servers can overtake one another."""
        if message["state"]["version"] > self.version:
            self.state, self.partner = message["state"], message["to"]
            await self.tell(self.state)

    async def show_board(self, board: Board) -> bool:
        """Between rounds, and sparingly unless the player has scored. Returns whether it was sent."""
        if not self.state or (self.board and self.state["phase"] == "round"):
            return False
        message = board.message_for(self.state["you"]["points"])
        moment = (self.state["you"]["points"], int(time.monotonic()) // BOARD_SECONDS)
        if message == self.board or moment == self.board_moment:
            return False
        self.board, self.board_moment = message, moment
        await self.tell(message)
        return True

    async def replaced(self, message: dict[str, Any]) -> None:
        await self.tell({"type": "elsewhere"}, close=True)

    async def tell(self, message: dict[str, Any], close: bool = False) -> None:
        # The socket may have closed a moment ago, and its own task will deal with that.
        with suppress(OSError, RuntimeError):
            await self.send_json(message, close)
