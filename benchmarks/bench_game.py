"""200 pairs play at a human pace while a study is answered on the same server, on SQLite.

The peer is a bare Channels relay in a process of its own, with as many sockets. It does nothing else.
Every pointer movement is sent through both, and timed from one player's socket to the other's.
"""

import asyncio
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.processes import MANAGE, manage, serving

PAIRS, WORKERS, ARRIVING, SECONDS = 200, 20, 20, 60
TYPING, LOOKING, READING = (4, 10), (2, 4), (2.5, 3.5)
POINTERS_A_SECOND = 10
FILES = {
    "game": 'name = "crowd"\ndataset = "shapes"\nexpressions = 5',
    "study": 'name = "beside"\ntask = "locate"\ndataset = "shapes"\nsplits = ["testA", "testB"]\n'
    'systems = ["precise", "colour-only", "careless", "human"]',
}


class Crowd:
    def __init__(self, site: str, bare: str, key: str) -> None:
        self.site, self.bare, self.key = site, bare, key
        self.web = httpx.AsyncClient(base_url=site, timeout=120, trust_env=False)
        self.start = time.perf_counter()
        self.waits: dict[str, list[float]] = defaultdict(list)
        self.sent: dict[tuple[str, float], float] = {}
        self.serial = itertools.count()
        self.boxes: dict[str, list[float]] = {}
        self.dealt: set[str] = set()
        self.seen: dict[str, tuple[str, bool]] = {}
        self.wires: list[ClientConnection] = []

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.start

    def note(self, what: str, since: float) -> None:
        if ARRIVING < self.elapsed < ARRIVING + SECONDS:
            self.waits[what].append(time.perf_counter() - since)

    async def wire(self, number: int) -> None:
        """Two sockets to the bare relay."""
        sender, receiver = [
            await connect(f"ws{self.bare[4:]}/{a}{number}/{b}{number}", proxy=None, compression=None)
            for a, b in ("ab", "ba")
        ]
        self.wires.append(sender)
        async for text in receiver:
            self.note("bare", self.sent.pop(("bare", json.loads(text)["point"][0])))

    async def play(self, number: int) -> None:
        await asyncio.sleep(ARRIVING * (number // 2) / PAIRS)
        joined = await self.web.post("/api/game/join/", json={"key": self.key, "consent": True})
        async with connect(f"ws{self.site[4:]}/ws/game/", proxy=None) as socket, asyncio.TaskGroup() as tasks:
            await socket.send(json.dumps({"type": "hello", "token": joined.json()["token"]}))
            turn = None
            async for text in socket:
                message = json.loads(text)
                if message["type"] == "pointer":
                    self.note("game", self.sent.pop(("game", message["point"][0])))
                elif message["type"] == "state" and turn != (turn := _turn_of(message)):
                    if message["phase"] == "result":
                        self._ended(message["round"])
                        if self.elapsed > ARRIVING + SECONDS:
                            return
                    tasks.create_task(self._take(socket, message, number))

    def _ended(self, round: dict[str, Any]) -> None:
        self.seen[round["id"]] = round["outcome"], round["live"]
        if clicked := self.sent.pop((round["id"], 0), None):
            self.note("verdict", clicked)

    async def _take(self, socket: ClientConnection, state: dict[str, Any], number: int) -> None:
        round = state["round"] or {}

        async def send(type: str, **fields: Any) -> None:
            await socket.send(json.dumps({"type": type, "round": round.get("id"), **fields}))

        if state["phase"] in ("home", "result"):
            await asyncio.sleep(random.uniform(*READING) if round else 0)
            await send("ready", after=round.get("id"))
        elif round.get("stage") == "loading":
            self.dealt.add(round["id"])
            (await self.web.get(round["image"]["url"])).raise_for_status()
            await send("shown")
        elif (round.get("role"), round.get("stage")) == ("speaker", "speaking"):
            self.boxes[round["id"]] = round["target"]["box"]
            for _ in range(random.randint(*TYPING)):
                await send("typing")
                await asyncio.sleep(1)
            await send("say", text="the small red one at the back")
        elif (round.get("role"), round.get("stage")) == ("listener", "listening"):
            for _ in range(int(random.uniform(*LOOKING) * POINTERS_A_SECOND)):
                await self._point(socket, self.wires[number // 2])
            x, y, width, height = self.boxes.get(round["id"], (0, 0, 0, 0))
            self.sent[round["id"], 0] = time.perf_counter()
            await send("click", point=[x + width / 2, y + height / 2])

    async def _point(self, game: ClientConnection, bare: ClientConnection) -> None:
        serial = next(self.serial)
        for name, socket in (("game", game), ("bare", bare)):
            await asyncio.sleep(0.5 / POINTERS_A_SECOND)
            self.sent[name, serial] = time.perf_counter()
            await socket.send(json.dumps({"type": "pointer", "point": [serial, 0]}))


def _turn_of(state: dict[str, Any]) -> tuple[Any, ...]:
    return state["phase"], *((state["round"] or {}).get(name) for name in ("id", "stage"))


async def run(site: str, bare: str, key: str) -> Crowd:
    crowd = Crowd(site, bare, key)
    wires = asyncio.gather(*map(crowd.wire, range(PAIRS)))
    await asyncio.gather(*map(crowd.play, range(2 * PAIRS)))
    wires.cancel()
    with suppress(asyncio.CancelledError):
        await wires
    return crowd


def main() -> None:
    with TemporaryDirectory() as home:
        for variable in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(variable, None)
        os.environ.update(REFSTUDY_HOME=home, DJANGO_SETTINGS_MODULE="evalsite.settings")
        manage("shell", "-c", "from evalsite.demo.corpus import create_shapes; create_shapes()")
        for kind, keys in FILES.items():
            (file := Path(home) / "file.toml").write_text(keys)
            manage(kind, "create", str(file))
        manage("study", "open", "beside")
        key = manage("game", "open", "crowd").rpartition("/")[2]
        with (
            serving(["evalsite.asgi:application"]) as site,
            serving(["benchmarks.bare_relay:application"]) as bare,
        ):
            httpx.get(f"{site}/api/step/", timeout=60, trust_env=False)
            words = ["simulate", "beside", "--url", site, "--workers", str(WORKERS), "--pace", "4"]
            with subprocess.Popen([sys.executable, MANAGE, *words], stderr=subprocess.DEVNULL) as study:
                try:
                    crowd = asyncio.run(run(site, bare, key))
                finally:
                    study.kill()
        listing = "print(json.dumps(dict(Round.objects.values_list('key', 'outcome'))))"
        stored = json.loads(manage("shell", "-v0", "-c", f"import json; {listing}"))
        judgments = json.loads(manage("study", "status", "beside", "--format", "json"))["filled"]

    lost = sum(stored.get(key) != crowd.seen.get(key, [None])[0] for key in crowd.dealt)
    judged = sum(live and outcome in ("success", "miss") for outcome, live in crowd.seen.values())
    print(
        f"{len(crowd.dealt):,} rounds, {judged:,} played out live, {lost} lost; {judgments} judgments beside"
    )
    points = {name: statistics.quantiles(waits, n=100) for name, waits in crowd.waits.items()}
    for name, label in (
        ("game", "Pointer, game"),
        ("bare", "Pointer, bare relay"),
        ("verdict", "Click to verdict"),
    ):
        median, p95 = (1000 * points[name][n] for n in (49, 94))
        print(f"{label}: median {median:.2f} ms, p95 {p95:.2f} ms ({len(crowd.waits[name]):,} times)")
    median, p95 = (points["game"][n] / points["bare"][n] for n in (49, 94))
    print(f"Ratio: {median:.2f} at the median, {p95:.2f} at p95")
    sys.exit(lost > 0)


if __name__ == "__main__":
    main()
