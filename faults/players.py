"""Players on WebSockets, who connect again whenever their socket is lost."""

import asyncio
import json
import random
import secrets
import time
from contextlib import suppress
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from faults.plan import Plan
from faults.records import Json, Moves, Records
from faults.workers import Caller

PLAYERS = 12


class Player:
    def __init__(self, records: Records, port: int, speakers: dict[str, int]) -> None:
        self.records, self.port, self.speakers = records, port, speakers
        self.moves = Moves(records, port)
        self.is_waiting = False

    async def play(self, token: str, last_beat: int) -> None:
        """Until they have their code, or the drill is over."""
        while True:
            with suppress(OSError, WebSocketException):
                async with connect(f"ws://127.0.0.1:{self.port}/ws/game/", proxy=None) as socket:
                    await socket.send(json.dumps({"type": "hello", "token": token}))
                    await self._converse(socket, last_beat)
                    return
            self.records.failures["socket"] += 1
            await asyncio.sleep(random.uniform(0.3, 0.8))

    async def _converse(self, socket: ClientConnection, last_beat: int) -> None:
        turn, round, acting = None, {}, asyncio.create_task(asyncio.sleep(0))
        try:
            while True:
                message = json.loads(await socket.recv())
                if (
                    message["type"] == "typing"
                    and self.speakers.get(round.get("id", ""), self.port) != self.port
                ):
                    self.records.relayed_at = time.monotonic()
                if message["type"] != "state":
                    continue
                self.moves.note_state(message)
                self._set_waiting(self.is_waiting and self.moves.pending is not None)
                round, phase = message["round"] or {}, message["phase"]
                if phase != "round" and (
                    message["you"]["code"] or message["over"] or self.records.beat >= last_beat
                ):
                    await socket.send(json.dumps({"type": "rest"}))
                    return
                if turn != (turn := (phase, round.get("id"), round.get("stage"))):
                    acting.cancel()
                    acting = asyncio.create_task(self._act(socket, phase, round))
        finally:
            acting.cancel()
            self._set_waiting(False)

    async def _act(self, socket: ClientConnection, phase: str, round: Json) -> None:
        """A move that was acknowledged and then lost would be made anew, differently, and so show."""

        async def send(kind: str, **fields: Any) -> None:
            message = {"type": kind, "round": round.get("id"), **fields}
            if kind in ("say", "click") and (kept := self.moves.pending):
                message = kept if (kept["type"], kept["round"]) == (kind, round["id"]) else message
            self.moves.note_sent(message)
            self._set_waiting(kind in ("say", "click"))
            with suppress(WebSocketException):
                await socket.send(json.dumps(message))

        part = round.get("role"), round.get("stage")
        await asyncio.sleep(random.uniform(0.1, 0.6))
        if phase in ("home", "result"):
            await send("ready", after=round.get("id"))
        elif part[1] == "loading":
            await send("shown")
        elif part == ("speaker", "speaking"):
            self.speakers[round["id"]] = self.port
            await send("typing")
            await asyncio.sleep(0.05)
            await send("say", text=f"block {secrets.token_hex(6)}")
        elif part == ("listener", "listening"):
            await send("click", point=[random.randint(0, 319), random.randint(0, 239)])

    def _set_waiting(self, is_waiting: bool) -> None:
        self.records.under_way["move", self.port] += is_waiting - self.is_waiting
        self.is_waiting = is_waiting


async def game_crowd(web: httpx.AsyncClient, records: Records, plan: Plan, key: str) -> None:
    speakers: dict[str, int] = {}
    ports = list(plan.sites.values())

    async def one_after_another(port: int) -> None:
        while records.beat < plan.beats:
            joined = await Caller(web, records, port).join("game/join", key)
            await Player(records, port, speakers).play(joined["token"], plan.beats)

    await asyncio.gather(*(one_after_another(ports[number % len(ports)]) for number in range(PLAYERS)))
