"""What a visit to Results costs while a study is running: the page, and every figure on it, folded ones too.

Each study is 98% filled, and a real worker finishes an assignment between visits, so that no visit finds its
report kept. Figures are CPU seconds in this process, on SQLite. The peer reads the same answers into pandas
and decodes their JSON. The first visit also scores the stimuli and reads every answer.

Usage: python -m benchmarks.bench_results [SYSTEMS:SLOTS ...]
"""

import gc
import html
import json
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from tabulate import tabulate

from benchmarks.bench_console import researcher
from benchmarks.bench_reports import ANSWERS

STUDIES = ["18:32400", "4:200000", "18:200000"]
VISITS = 3


def most_seconds(slots: int) -> float:
    return 3 if slots <= 32_400 else 5


def visit(client: Any, name: str) -> None:
    page = client.get(f"/studies/{name}/report/")
    figures = re.findall(r'<img src="(/studies/[^"]+)"', page.text)
    replies = [page, *(client.get(html.unescape(address)) for address in figures)]
    assert figures
    assert {reply.status_code for reply in replies} == {200}


def read_into_pandas(name: str) -> None:
    import pandas as pd
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(ANSWERS, [name])
        frame = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
    pd.json_normalize([json.loads(text) for text in frame["data"]])


def cpu_of(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(client: Any, systems: int, slots: int) -> list[float]:
    from benchmarks.large_study import answer_once_more, large_study

    name = f"s{systems}-{slots}"
    study = large_study(name, slots, filled=0.98, systems=systems)
    first, later = cpu_of(partial(visit, client, name)), []
    for _ in range(VISITS):
        answer_once_more(study)
        later.append(cpu_of(partial(visit, client, name)))
    running, peer = statistics.median(later), cpu_of(partial(read_into_pandas, name))
    return [systems, slots, first, running, cpu_of(partial(visit, client, name)), peer, running / peer]


def main() -> None:
    sizes = [tuple(map(int, each.split(":"))) for each in sys.argv[1:] or STUDIES]
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        # Idle BLAS threads spin, which would count as work.
        os.environ |= {"REFSTUDY_HOME": home, "OPENBLAS_NUM_THREADS": "1"}
        from benchmarks.large_study import large_study

        # As in a console process of the server, which has its libraries loaded after one visit.
        gc.set_threshold(10_000)
        large_study("warm-up", 480)
        visit(client := researcher(), "warm-up")
        rows = [measure(client, *size) for size in sizes]
    header = ["Systems", "Slots", "First visit", "After new answers", "Unchanged", "pandas", "Ratio"]
    print(tabulate(rows, header, "pipe", floatfmt=".2f", intfmt=","))
    if any(running > most_seconds(int(slots)) for _, slots, _, running, *_ in rows):
        raise SystemExit("A visit to a running study costs too much.")


if __name__ == "__main__":
    main()
