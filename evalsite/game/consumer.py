"""A player's WebSocket. A token travels in the first message, so there is no cookie to forge one with."""

import time
from contextlib import suppress
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.utils import timezone
from pydantic import ValidationError

from evalsite.game import play
from evalsite.game.board import Board
from evalsite.game.keeper import Keeper, deliver, in_turn, post
from evalsite.game.moves import Hello, Move, Signal, messages, refused
from evalsite.studies.refusal import Refusal

SIGNALS_A_SECOND = 40
BOARD_SECONDS = 5

# Any other way round would give the target away: the speaker's pointer shows it, and a speaker who
# saw the listener's before writing could just say "there".
RELAYED = {"typing": ("speaker", "speaking"), "pointer": ("listener", "listening")}


class PlayerSocket(AsyncJsonWebsocketConsumer):
    seat: play.Seat | None = None
    keeper: Keeper
    state: dict[str, Any] = {}
    board: dict[str, Any] = {}
    board_moment = (0, 0)
    partner = ""
    signals = (0, 0)

    @property
    def version(self) -> int:
        return int(self.state.get("version", -1))

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self.seat:
                self.keeper.forget(self.seat)
                await deliver(await in_turn(play.disconnect, self.seat))

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels' own goes to another thread before each message, to tidy database connections."""
        await getattr(self, get_handler_name(message))(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **_: Any) -> None:
        at = timezone.now()
        try:
            message = messages.validate_json(text_data or "")
        except ValidationError as error:
            problem = error.errors()[0]
            await self.tell(refused("invalid", f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."))
            return
        if isinstance(message, Signal):
            await self._signal(message)
        elif isinstance(message, Hello) and not self.seat:
            await self._greet(message.token)
        elif isinstance(message, Move) and self.seat:
            refusal, screens = await self.keeper.act(self.seat, message, at)
            await deliver(screens)
            if refusal:
                await self.tell(refusal)
        else:
            await self.tell(refused("invalid", "Say hello first, and once."))

    async def _greet(self, token: str) -> None:
        try:
            self.seat, earlier, screens = await in_turn(play.connect, token, self.channel_name)
        except Refusal as refusal:
            await self.tell(refused(refusal.code, str(refusal)), close=True)
            return
        self.keeper = Keeper.watch(self.seat, self)
        if earlier:
            await post(earlier, {"type": "replaced"})
        await deliver(screens)

    async def _signal(self, signal: Signal) -> None:
        second, count = self.signals
        self.signals = (second, count + 1) if second == int(time.monotonic()) else (int(time.monotonic()), 1)
        if self.signals[1] > SIGNALS_A_SECOND:
            return
        if signal.type == "ping":
            await self.tell({"type": "pong"})
        elif self.seat and (round := self.state.get("round")):
            self.keeper.active.add(self.seat.player)
            if self.partner and (round["role"], round["stage"]) == RELAYED[signal.type]:
                point = {"point": signal.point} if signal.type == "pointer" else {}
                await post(self.partner, {"type": "relay", "signal": {"type": signal.type} | point})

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
