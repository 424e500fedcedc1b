"""The numbers of a table of scores: each row's mean over its runs, and the tests between rows."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from analysis.experiments.grid import Grid, Row, Score, Split
from analysis.scores.metric import Scores
from analysis.scores.runs import OverRuns, gap_over_runs, over_runs
from analysis.stats.families import LEVEL, holm, holm_levels
from analysis.stats.paired import classical

Entry = dict[str, Any]
Gap = tuple[Entry, OverRuns, Score]


def cells_of(grid: Grid) -> list[Entry]:
    """Give an entry for each row in each column."""
    cells = []
    for row, split, score in product(grid.rows, grid.splits, grid.scores):
        found = over_runs(_runs(row, split, score), split.pictures)
        low, high = found.interval_within(*score.range)
        runs = [run._asdict() | {"value": value} for run, value in zip(row.runs, found.values, strict=True)]
        cells.append(
            {"system": row.key, **_column(split, score)}
            | {"value": found.value, "sd": found.sd, "low": low, "high": high, "runs": runs}
        )
    return cells


def comparisons_of(grid: Grid) -> list[Entry]:
    """Test the pairs that rows ask for, with Holm's correction of each family's p-values and intervals."""
    families = [list(_gaps(grid, split, score)) for split, score in product(grid.splits, grid.scores)]
    if grid.one_family:
        families = [[gap for family in families for gap in family]]
    return [entry for family in families if family for entry in _corrected(family)]


def _column(split: Split, score: Score) -> Entry:
    return {"dataset": split.dataset, "split": split.name, "score": score.name, "n": len(split.pictures)}


def _runs(row: Row, split: Split, score: Score) -> list[Scores]:
    return [split.scores[run.system][score.name] for run in row.runs]


def _gaps(grid: Grid, split: Split, score: Score) -> Iterator[Gap]:
    """Estimate one column's gaps. A row that has no such score, as the references have not, is not tested."""
    rows = {row.key: row for row in grid.rows}
    for a, b in ((row, rows[key]) for row in grid.rows for key in row.against):
        first, second, paired = _runs(a, split, score), _runs(b, split, score), a.is_paired_with(b)
        gap = gap_over_runs(first, second, split.pictures, paired=paired)
        if not math.isnan(gap.value):
            entry = _column(split, score) | {
                "a": a.key,
                "b": b.key,
                "runs_a": len(first),
                "runs_b": len(second),
            }
            yield entry | {"paired": paired, "p_classical": _classical(first, second)}, gap, score


def _classical(a: list[Scores], b: list[Scores]) -> float:
    """Give the p that papers print: a paired t-test of targets' own scores, here averaged over the runs."""
    first, second = (np.mean([each.items for each in runs], axis=0) for runs in (a, b))
    both = ~np.isnan(first - second)
    return float(classical(first[both], second[both])["p_classical"])


def _corrected(family: list[Gap]) -> Iterator[Entry]:
    p = [gap.p() for _, gap, _ in family]
    for (entry, gap, score), alone, p_holm, level in zip(family, p, holm(p), holm_levels(p), strict=True):
        widest = score.range[1] - score.range[0]
        low, high = np.clip(gap.interval(level), -widest, widest)
        yield (
            entry
            | {"difference": gap.value, "low": low, "high": high, "confidence": 1 - level}
            | {"p": alone, "p_holm": p_holm, "differs": bool(p_holm < LEVEL)}
        )
