"""Players on WebSockets, who connect again whenever their socket is lost."""

import asyncio
import json
import random
import secrets
import time
from contextlib import suppress

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from tests.faults.plan import SIZE, Plan
from tests.faults.records import Json, Moves, Records
from tests.faults.workers import Caller

PLAYERS = 12


class Player:
    def __init__(self, records: Records, plan: Plan, port: int, speakers: dict[str, int]) -> None:
        self.records, self.plan, self.speakers = records, plan, speakers
        self.moves = Moves(records, port)
        self.is_waiting = False

    @property
    def port(self) -> int:
        return self.moves.port

    async def play(self, token: str) -> None:
        """Until they have their code, or the drill is over."""
        while True:
            try:
                async with connect(f"ws://127.0.0.1:{self.port}/ws/game/", proxy=None) as socket:
                    await socket.send(json.dumps({"type": "hello", "token": token}))
                    if (port := await self._converse(socket)) is None:
                        return
                self.moves.port = port
            except (OSError, WebSocketException):
                self.records.failures["socket"] += 1
                await asyncio.sleep(random.uniform(0.3, 0.8))

    async def _converse(self, socket: ClientConnection) -> int | None:
        """Returns the port to move to, since only partners on different servers depend on Redis."""
        others = [port for port in self.plan.sites.values() if port != self.port]
        turn, hearing, acting = None, "", asyncio.create_task(asyncio.sleep(0))
        try:
            while True:
                message = json.loads(await socket.recv())
                if message["type"] == "typing" and self.speakers.get(hearing, self.port) != self.port:
                    self.records.relayed_at = time.monotonic()
                if message["type"] == "refused":
                    self.records.refused.append(message["message"])
                    return None
                if message["type"] != "state":
                    continue
                self.moves.note_state(message)
                self._set_waiting(self.is_waiting and self.moves.pending is not None)
                round, phase = message["round"] or {}, message["phase"]
                hearing = round["id"] if round.get("role") == "listener" else ""
                is_over = message["you"]["code"] or message["over"] or self.records.beat >= self.plan.beats
                if phase != "round" and is_over:
                    await socket.send(json.dumps({"type": "rest"}))
                    return None
                if phase == "result" and others and self.speakers.get(hearing) == self.port:
                    return others[0]
                if turn != (turn := (phase, round.get("id"), round.get("stage"))):
                    acting.cancel()
                    acting = asyncio.create_task(self._act(socket, phase, round))
        finally:
            acting.cancel()
            self._set_waiting(False)

    async def _act(self, socket: ClientConnection, phase: str, round: Json) -> None:
        part, about = (round.get("role"), round.get("stage")), {"round": round.get("id")}
        await asyncio.sleep(random.uniform(0.1, 0.6))
        with suppress(WebSocketException):
            if phase in ("home", "result"):
                await socket.send(json.dumps({"type": "ready", "after": round.get("id")}))
            elif part[1] == "loading":
                await socket.send(json.dumps(about | {"type": "shown"}))
            elif part == ("speaker", "speaking"):
                self.speakers[round["id"]] = self.port
                await socket.send(json.dumps({"type": "typing"}))
                await asyncio.sleep(0.1)
                await self._move(socket, about | {"type": "say", "text": f"block {secrets.token_hex(6)}"})
            elif part == ("listener", "listening"):
                point = [random.randrange(side) for side in SIZE]
                await self._move(socket, about | {"type": "click", "point": point})

    async def _move(self, socket: ClientConnection, move: Json) -> None:
        """One in doubt is repeated. One that was acknowledged and lost is made differently, and so shows."""
        if self.moves.pending and self.moves.pending["round"] == move["round"]:
            move = self.moves.pending
        port = self.port
        self.records.poised[port] += 1
        try:
            await self.records.may_move.wait()
        finally:
            self.records.poised[port] -= 1
        self.moves.note_sent(move)
        await socket.send(json.dumps(move))
        self._set_waiting(True)

    def _set_waiting(self, is_waiting: bool) -> None:
        self.records.under_way["move", self.port] += is_waiting - self.is_waiting
        self.is_waiting = is_waiting


async def game_crowd(web: httpx.AsyncClient, records: Records, plan: Plan, key: str) -> None:
    speakers: dict[str, int] = {}
    ports = list(plan.sites.values())

    async def one_after_another(port: int) -> None:
        while records.beat < plan.beats:
            joined = await Caller(web, records, port).join("game/join", key)
            await Player(records, plan, port, speakers).play(joined["token"])

    await asyncio.gather(*(one_after_another(ports[number % len(ports)]) for number in range(PLAYERS)))
