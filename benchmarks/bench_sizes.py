"""What an answer costs in a large study, empty and nearly full, as a ratio to a small one.

The cost is the CPU time of the site and of the database, joining and pictures included.
"""

import statistics
from contextlib import ExitStack

import psutil
import psycopg

from benchmarks.bench_answers import cost_of_an_answer, warm_up
from benchmarks.crowd import site
from tests.postgres import postgres

CASES = [(3000, 0.0), (200_000, 0.0), (200_000, 0.95)]
ROUNDS = 2  # of 1,000 slots each, which is all that the small study has room for after warming up


def compare(label: str, urls: list[str], *others: int) -> None:
    with ExitStack() as stack:
        sites = [stack.enter_context(site(*case, url)) for case, url in zip(CASES, urls, strict=True)]
        for each in sites:
            warm_up(each)
        rounds = [[cost_of_an_answer(each, *others, pictures=True) for each in sites] for _ in range(ROUNDS)]
    costs = [statistics.fmean(each) for each in zip(*rounds, strict=True)]
    for (slots, filled), cost in zip(CASES, costs, strict=True):
        case = f"{label}, {slots:,} slots, {filled:.0%} filled"
        print(f"{case}: {1000 * cost:.2f} ms, {cost / costs[0]:.2f}x", flush=True)


def main() -> None:
    compare("SQLite", [""] * len(CASES))
    with postgres() as url, psycopg.connect(url, autocommit=True) as database:
        names = [f"case{number}" for number in range(len(CASES))]
        for name in names:
            database.execute(f"CREATE DATABASE {name}")
        server = psutil.Process(database.info.backend_pid).ppid()
        compare("PostgreSQL", [url.removesuffix("postgres") + name for name in names], server)


if __name__ == "__main__":
    main()
