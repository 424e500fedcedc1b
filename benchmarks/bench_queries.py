"""What `storage/rows.py` and `studies/queries.py` save of an answer's CPU time, beside the ORM, on SQLite."""

import os
from statistics import median
from unittest.mock import patch

from benchmarks.bench_answers import cost_of_an_answer, warm_up
from benchmarks.crowd import site

RUNS = 3


def cost_under(settings: str) -> float:
    with patch.dict(os.environ, DJANGO_SETTINGS_MODULE=settings), site(3000) as served:
        warm_up(served)
        return cost_of_an_answer(served)


def main() -> None:
    runs = [(cost_under("evalsite.settings"), cost_under("benchmarks.orm_peer")) for _ in range(RUNS)]
    ours, orm = map(median, zip(*runs, strict=True))
    print(
        f"Our SQL: {1000 * ours:.2f} ms an answer. The ORM: {1000 * orm:.2f} ms. Saved: {1 - ours / orm:.0%}."
    )


if __name__ == "__main__":
    main()
