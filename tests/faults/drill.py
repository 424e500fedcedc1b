"""The drill itself, which `python -m tests.faults` starts as the first process of its namespaces."""

import asyncio
import json
import os
import random
import subprocess
import sys
import time
import traceback
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

import httpx

from tests.faults import checks, pages, players, sandbox, workers
from tests.faults.blows import Blow, Striker
from tests.faults.checks import Check
from tests.faults.markets import Markets
from tests.faults.plan import Plan, read_plan
from tests.faults.records import Records, until
from tests.faults.report import report
from tests.faults.servers import STAFF, Installation

SETTLING_SECONDS = 90


class Drill:
    def __init__(self, plan: Plan, site: Installation, markets: Markets) -> None:
        self.plan, self.site, self.markets = plan, site, markets
        self.records, self.began = Records(), time.monotonic()
        self.blows: list[Blow] = []

    def say(self, stage: str) -> None:
        self.stage = stage
        print(f"{time.monotonic() - self.began:4.0f} s  {stage}", file=sys.stderr, flush=True)

    async def run(self) -> None:
        plan, site, records = self.plan, self.site, self.records
        self.say("Setting up")
        keys = await self._set_up()
        keepers = [asyncio.create_task(server.keep()) for server in site.servers.values()]
        # A connection for each call: a kept one that had died would pass for a call that the fault broke.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        async with (
            httpx.AsyncClient(timeout=20, trust_env=False, limits=limits) as web,
            asyncio.TaskGroup() as load,
        ):
            striker = Striker(plan, site, records, self.markets)
            load.create_task(workers.plain_crowd(web, records, plan, keys["plain"]))
            load.create_task(players.game_crowd(web, records, plan, keys["sockets"]))
            for name, market in self.markets.by_name.items():
                load.create_task(workers.paid_crowd(web, records, plan, name, market))
            await striker.serving_since(0, ("move",))
            load.create_task(pages.browsing_crowd(records, plan, keys, str(site.scratch)))
            await until(lambda: sum(page["loads"] for page in records.pages) >= pages.PAGES)
            for number, fault in enumerate(plan.faults, start=1):
                self.say(f"Fault {number} of {len(plan.faults)}: {fault}")
                self.blows.append(await striker.strike(fault))
            self.say("Letting everyone finish")
            (site.scratch / "enough").touch()
            records.beat = plan.beats
        self.say("Waiting for the last payments and jobs")
        with suppress(TimeoutError):
            await asyncio.wait_for(self._settle(), SETTLING_SECONDS)
        for keeper in keepers:
            keeper.cancel()

    async def _set_up(self) -> dict[str, str]:
        site = self.site
        for server in site.stores.values():
            server.start()
        if site.has_postgres:
            await site.number("select 1")
        endpoints = [market.url for market in self.markets.by_name.values()]
        command = [*STAFF, "prepare", str(site.scratch), json.dumps(asdict(self.plan)), *endpoints]
        done = subprocess.run(command, env=site.environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"The drill could not be set up:\n{done.stderr}")
        for server in site.ours.values():
            server.start()
        return dict(json.loads((site.scratch / "keys.json").read_text()))

    async def _settle(self) -> None:
        """Until the ledger is at rest too, since an open entry could yet be paid a second time."""
        busy = [
            "select count(*) from jobs_job where ended_at is null",
            "select count(*) from recruiting_entry where state in ('planned', 'uncertain')",
        ]
        while +checks.owed(self.records, self.markets) or any([await self.site.number(sql) for sql in busy]):
            await asyncio.sleep(0.5)

    def checks(self) -> list[Check]:
        site, records = self.site, self.records
        return [
            *checks.faults(self.blows, self.plan),
            *checks.answers(site, records, self.plan),
            *checks.moves(site, records),
            *checks.payments(records, self.markets),
            *checks.jobs(site, self.plan),
            *checks.recovery(site, records),
        ]


async def main(scratch: Path, plan: Plan) -> bool:
    random.seed(plan.seed)
    sandbox.furnish(scratch / "disk")
    with ExitStack() as stack:
        drill = Drill(plan, Installation(plan, scratch), Markets(stack))
        ended = False
        try:
            await asyncio.wait_for(drill.run(), 60 * plan.minutes)
            ended = True
        except TimeoutError:
            print(f"Time ran out at: {drill.stage}", file=sys.stderr)
        except ExceptionGroup:
            traceback.print_exc()
        drill.say("Checking")
        results = drill.checks()
    passed = ended and all(each.holds for each in results)
    verdict = "Passed" if passed else "FAILED (--logs FOLDER keeps the servers' output)"
    print(f"\n{report(drill.blows, results)}\n\n{verdict}: {plan.database}, seed {plan.seed}.", flush=True)
    return passed


if __name__ == "__main__":
    os.environ["TMPDIR"] = sys.argv[1]
    sys.exit(not asyncio.run(main(Path(sys.argv[1]), read_plan(sys.argv[2:]))))
