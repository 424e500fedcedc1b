"""500 workers at a human pace, from one address, while the study is exported again and again.

The peer is the same crowd on the same study with no export.
"""

import asyncio
import statistics
import subprocess
import sys
from tempfile import TemporaryDirectory

from benchmarks.crowd import STUDY, Crowd, Site, browser, sign_in, site
from benchmarks.processes import MANAGE
from tests.postgres import postgres

WORKERS, THINK = 500, (2, 6)
SLOTS, FILLED = 60_000, 0.5


async def keep_exporting(served: Site, until: "asyncio.Task[None]") -> int:
    """By the console and by the command in turn. Returns how many exports were made."""
    manage, count = [sys.executable, str(MANAGE)], 0
    link = await asyncio.to_thread(subprocess.check_output, [*manage, "signin"], env=served.env, text=True)
    async with browser(served.url) as researcher:
        await sign_in(researcher, link)
        while not until.done():
            (await researcher.get(f"/studies/{STUDY}/export.zip")).raise_for_status()
            with TemporaryDirectory() as folder:
                export = [*manage, "export", STUDY, "--out", folder]
                await asyncio.to_thread(subprocess.check_output, export, env=served.env)
            count += 2
    return count


async def measure(served: Site, label: str, exporting: bool) -> float:
    crowd, stored = Crowd(served, pictures=True, think=THINK), served.stored_answers()
    working = asyncio.create_task(crowd.run(WORKERS))
    exports = await keep_exporting(served, working) if exporting else 0
    await working
    median, worst = statistics.median(crowd.waits), statistics.quantiles(crowd.waits, n=100)[98]
    print(
        f"{label}, {exports} exports: {served.stored_answers() - stored} of {len(crowd.waits)} stored, "
        f"{crowd.most_at_once} workers at once, replies {dict(crowd.statuses)}, "
        f"median {1000 * median:.0f} ms, p99 {1000 * worst:.0f} ms",
        flush=True,
    )
    return worst


def compare(label: str, database_url: str = "") -> None:
    with site(SLOTS, FILLED, database_url) as served:
        alone, beside = (asyncio.run(measure(served, label, exporting)) for exporting in (False, True))
    print(f"Ratio of p99: {beside / alone:.1f}")


def main() -> None:
    compare("SQLite")
    with postgres() as url:
        compare("PostgreSQL", url)


if __name__ == "__main__":
    main()
