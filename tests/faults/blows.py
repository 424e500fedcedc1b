"""Each fault: catching the load in flight, striking, and waiting until work is acknowledged again."""

import asyncio
import random
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from tests.faults import sandbox
from tests.faults.markets import Markets
from tests.faults.plan import DISK, Plan
from tests.faults.records import Records, until
from tests.faults.servers import Installation


class Blow(NamedTuple):
    fault: str
    answers: int
    """In flight when it fell, like `moves`."""
    moves: int
    failures: int
    """Calls and sockets that failed until all was well again."""
    seconds: float
    """From the restart, or the freeing of the disk, until every web process had stored new work."""


@dataclass
class Striker:
    plan: Plan
    site: Installation
    records: Records
    markets: Markets

    async def strike(self, fault: str) -> Blow:
        records = self.records
        records.beat += 1
        await self._aim(fault)
        records.beat += 1
        ports = [self.plan.sites[fault]] if fault in self.plan.sites else list(self.plan.sites.values())
        with suppress(TimeoutError):
            async with asyncio.timeout(30):
                await self._catch_in_flight(ports)
        records.may_move.set()
        answers, moves = self._in_flight(ports)
        failures = records.failures.total()
        await (self._fill_the_disk() if fault == DISK else self._kill(fault))
        back = time.monotonic()
        records.beat += 1
        await self.serving_since(back)
        seconds = time.monotonic() - back
        if fault == "redis":
            await until(lambda: records.relayed_at > back)
        return Blow(fault, answers, moves, records.failures.total() - failures, seconds)

    async def serving_since(self, moment: float, kinds: tuple[str, ...] = ("answer", "move")) -> None:
        watched = [(kind, port) for kind in kinds for port in self.plan.sites.values()]
        await until(lambda: all(self.records.latest[each] > moment for each in watched))

    async def _aim(self, fault: str) -> None:
        """A worker is killed in the middle of its work, and a store in the middle of a payment."""
        if fault in ("schedule", "postgresql", "redis"):
            self.markets.open.clear()
            await until(lambda: self.markets.is_holding)
        elif fault == "job worker":
            epochs = "select count(*) from jobs_logline where text like 'Epoch%'"
            before = await self.site.number(epochs)
            while await self.site.number(epochs) == before:
                await asyncio.sleep(0.1)

    async def _catch_in_flight(self, ports: list[int]) -> None:
        """A few milliseconds after sending, so that blows fall before, within and after a commit."""
        records, delay = self.records, random.uniform(0, 0.005)
        while not all(self._in_flight(ports)):
            records.may_move.clear()
            while not (self._in_flight(ports)[0] and any(records.poised[port] for port in ports)):
                records.sent.clear()
                await records.sent.wait()
            records.may_move.set()
            while any(records.poised[port] for port in ports):
                await asyncio.sleep(0)
            await asyncio.sleep(delay)
            # A fast machine has answered by then, and the beat's answers would run out.
            delay = 0

    def _in_flight(self, ports: list[int]) -> list[int]:
        return [sum(self.records.under_way[kind, port] for port in ports) for kind in ("answer", "move")]

    async def _kill(self, name: str) -> None:
        self.site.servers[name].kill()
        self.markets.open.set()
        await asyncio.sleep(random.uniform(0.5, 2))
        self.site.servers[name].start()

    async def _fill_the_disk(self) -> None:
        """A database writes on in the room that it holds, so this lasts until clients have been refused."""
        ballast, failures = self.site.disk / "ballast", self.records.failures

        async def keep_full() -> None:
            while True:
                await asyncio.sleep(0.02)
                sandbox.fill(ballast)

        sandbox.fill(ballast)
        filling, before = asyncio.create_task(keep_full()), failures.copy()
        await until(lambda: failures.total() > before.total())
        self.records.beat += 1
        with suppress(TimeoutError):
            await asyncio.wait_for(until(lambda: len(failures - before) > 1), 15)
        await asyncio.sleep(5)
        filling.cancel()
        ballast.unlink()
