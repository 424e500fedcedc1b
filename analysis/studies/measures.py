"""Describing systems on one measure, the same way for every kind of study."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from analysis.stats.agreement import Level, krippendorff_alpha
from analysis.stats.families import LEVEL
from analysis.stats.intervals import Interval, crowd_interval, quorum_interval
from analysis.tables import number, percent

Row = dict[str, Any]
Splits = dict[str, Row]
"""A report's results, by split."""
Rows = dict[str, NDArray[Any]]
"""Judgments as an array for each column, since a report takes thousands of slices and frames are slow."""
KEYS = ("stimulus", "ref_id", "image_id", "worker")


class Measure(NamedTuple):
    """Something that each judgment has a value of, in `column`."""

    name: str
    column: str
    scale: tuple[int, int]
    better: str = "high"
    """Or "low", or "neither" where a system can only be higher or lower than another."""
    points: Sequence[str] = ()
    """The labels of a question's scale, lowest first."""
    votes: str = ""
    """For what a quorum decides: the column of the single workers' votes."""
    unit: str = ""
    """Of a difference, if it is not a share or a number of scale points."""

    @property
    def is_share(self) -> bool:
        return self.scale == (0, 1)

    @property
    def level(self) -> Level:
        return "nominal" if self.is_share else "ordinal"

    @property
    def title(self) -> str:
        return title_of(self.name)

    @property
    def label(self) -> str:
        return self.title + (" (lower is better)" if self.better == "low" else "")

    @property
    def has_better_end(self) -> bool:
        return self.better != "neither"

    @property
    def comparative(self) -> str:
        """What a system with a lead is, beside the other."""
        return "better" if self.has_better_end else "higher"

    @property
    def ahead_of(self) -> str:
        return "ahead of" if self.has_better_end else "higher than"

    @property
    def sign(self) -> int:
        """Turns a difference into a lead."""
        return -1 if self.better == "low" else 1

    @property
    def gap_format(self) -> tuple[int, int]:
        """The factor and the decimals with which a difference is printed."""
        return (100, 1) if self.is_share else (1, 2)

    def printed(self, value: float) -> str:
        return percent(value) if self.is_share else number(value)


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def coded(rows: pd.DataFrame, columns: Iterable[str]) -> Rows:
    """Give these columns as floats or text, and the `KEYS` as whole numbers in the order of their names."""
    keys = {name: pd.factorize(rows[name], sort=True)[0] for name in KEYS if name in rows}
    return keys | {name: _values(rows[name]) for name in columns}


def _values(column: "pd.Series[Any]") -> NDArray[Any]:
    return column.to_numpy(dtype=object if column.dtype.type is str else float, na_value=np.nan)


def some(rows: Rows, which: ArrayLike) -> Rows:
    """Keep the rows where `which` is true."""
    places = np.flatnonzero(which)
    return {name: column[places] for name, column in rows.items()}


def by_system(rows: pd.DataFrame, columns: Iterable[str], systems: Sequence[str]) -> dict[str, Rows]:
    numbers, system = coded(rows, columns), pd.Index(systems).get_indexer(pd.Index(rows["system"]))
    return {name: some(numbers, system == place) for place, name in enumerate(systems)}


def distinct(codes: NDArray[Any]) -> int:
    return len(pd.unique(codes))


def firsts(codes: NDArray[Any]) -> NDArray[np.intp]:
    """Find where each code first occurs."""
    return np.unique(codes, return_index=True)[1]


def once(rows: Rows) -> Rows:
    """Keep each judgment once, though it has a row for every system behind its stimulus."""
    pairs = rows["stimulus"] * (rows["worker"].max(initial=0) + 1) + rows["worker"]
    return some(rows, ~pd.Index(pairs).duplicated())


def mean(values: NDArray[Any]) -> float:
    return float(values.mean()) if len(values) else math.nan


def middle(values: NDArray[Any]) -> float:
    """Give the median of those that are known."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else math.nan


def describe(rows: Rows, measure: Measure, level: float = LEVEL) -> dict[str, Any]:
    """Sum a measure up over judgments, as in the paper's Table 6."""
    values, points = rows[measure.column], range(measure.scale[0], measure.scale[0] + len(measure.points))
    return {
        "n": len(values),
        "median": middle(values),
        "mean": mean(values),
        "sd": float(values.std(ddof=1)) if len(values) > 1 else math.nan,
        # Targets in one picture resemble each other too, so the picture is the cluster.
        "interval": crowd_interval(values, rows["image_id"], rows["worker"], measure.scale, level),
        "counts": {str(point): int((values == point).sum()) for point in points} or None,
        "scale": measure.scale,
        "better": measure.better,
    }


def success_interval(rows: Rows, measure: Measure, rule: tuple[int, int], level: float = LEVEL) -> Interval:
    """Give the interval of a mean that a quorum decides. `rule` is the quorum and the judgments."""
    first, most = firsts(rows["stimulus"]), measure.scale[1]
    outcomes, votes = rows[measure.column][first] / most, rows[measure.votes] / most
    low, high = quorum_interval(outcomes, rows["image_id"][first], votes, rows["worker"], rule, level)
    return low * most, high * most


def alpha(rows: Rows, measure: Measure) -> float:
    """Give Krippendorff's alpha, of rows that hold each judgment once."""
    return krippendorff_alpha(rows["stimulus"], rows[measure.column], measure.level)


def by_target(rows: pd.DataFrame, column: str, systems: Sequence[str]) -> pd.DataFrame:
    """Average a column, with a row for each target and a column for each system."""
    means = rows[column].astype(float).groupby([rows["ref_id"], rows["system"]]).mean()
    return means.unstack().reindex(columns=list(systems))
