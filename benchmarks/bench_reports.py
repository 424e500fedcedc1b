"""How the CPU time and peak memory of `report` and `export` grow with the number of judgments.

Each command runs as a process, in a home of its own. The peer reads the same answers, or a game's rounds,
into pandas and decodes their JSON. Figures per judgment are net of the same command on a tiny study.
With DATABASE_URL, name an empty database; the server's own time is not counted.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tabulate import tabulate

from benchmarks.processes import MANAGE

TINY = 480
MOST_GROWTH = 1.5
"""Of the cost per judgment, from the second largest size to the largest."""

PEER = """
import json, pandas
from django.db import connection
with connection.cursor() as cursor:
    cursor.execute({query!r}, [{name!r}])
    frame = pandas.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
values = [json.loads(text) for text in frame[{column!r}].dropna()]
pandas.json_normalize(values) if {column!r} == "data" else pandas.DataFrame(values)
"""
ANSWERS = """SELECT a.*, t.worker_id, t.stimulus_id FROM studies_answer a
JOIN studies_trial t ON t.id = a.trial_id JOIN studies_worker w ON w.id = t.worker_id
JOIN studies_study s ON s.id = w.study_id WHERE s.name = %s"""
ROUNDS = "SELECT r.* FROM game_round r JOIN game_game g ON g.id = r.game_id WHERE g.name = %s"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(home: str, *words: str | Path) -> Cost:
    # Idle BLAS threads spin, which would count as work.
    environment = os.environ | {"REFSTUDY_HOME": home, "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen([sys.executable, *words], env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {words}")
    return Cost(
        usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)
    )


def measure(task: str, size: int) -> dict[str, Cost]:
    name = f"{task}-{size}"
    print(f"Making and measuring {name} ...", file=sys.stderr)
    query, column = (ROUNDS, "click") if task == "game" else (ANSWERS, "data")
    with TemporaryDirectory() as home:
        cost_of(home, "-m", "benchmarks.large_study", name, str(size), "--task", task)
        commands = {
            "pandas": ["shell", "-c", PEER.format(query=query, name=name, column=column)],
            "report": ["report", name],
            "export": ["export", name, "--no-meteor", "--out", f"{home}/export"],
        }
        return {label: cost_of(home, MANAGE, *words) for label, words in commands.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--task", choices=["locate", "rate-set", "game"], default="locate")
    given = parser.parse_args()
    sizes = sorted(set(given.sizes))
    if sizes[0] <= TINY:
        parser.error(f"a size must be over {TINY}")
    fixed, rows, nets = measure(given.task, TINY), [], []
    rows += [[TINY, label, *cost] for label, cost in fixed.items()]
    for size in sizes:
        costs = measure(given.task, size)
        net = {
            label: [(whole - start) / (size - TINY) for whole, start in zip(cost, fixed[label], strict=True)]
            for label, cost in costs.items()
        }
        nets.append(net)
        for label, cost in costs.items():
            ratios = [ours / theirs for ours, theirs in zip(cost, costs["pandas"], strict=True)]
            rows.append([size, label, *cost, 1e6 * net[label][0], 1e3 * net[label][1], *ratios])
    header = ["Judgments", "", "CPU s", "Peak MB", "µs each", "kB each", "CPU / pandas", "Memory / pandas"]
    print(tabulate(rows, header, intfmt=",", floatfmt=["", "", ".1f", ".0f", ".0f", ".2f", ".2f", ".2f"]))
    for label in ("report", "export") if len(sizes) > 1 else ():
        time, memory = (last / before for last, before in zip(nets[-1][label], nets[-2][label], strict=True))
        print(f"{label}, per judgment, {sizes[-1]:,} over {sizes[-2]:,}: CPU {time:.2f}, memory {memory:.2f}")
        if max(time, memory) > MOST_GROWTH:
            raise SystemExit(f"{label} grows faster than the study does.")


if __name__ == "__main__":
    main()
