"""Each system's estimate and each pair's gap in each group, with one correction over all of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.stats.families import LEVEL, holm
from analysis.studies.comparisons import Family, intervals_of
from analysis.studies.measures import Measure, Row
from analysis.studies.ranking import Estimate
from analysis.studies.stopping import Stopping
from analysis.studies.subgroups.groups import Groups

FEWEST = 10
"""A pair with fewer targets in a group is not tested there, and so costs the other tests no power."""
UNTESTED = dict.fromkeys(["low", "high", "confidence", "p", "p_holm"], math.nan)


class Sample(NamedTuple):
    """Judgments that make one family of tests, and how to analyse any part of them."""

    rows: pd.DataFrame
    estimates: Callable[[pd.DataFrame], dict[str, Estimate]]
    family: Callable[[pd.DataFrame], Family]
    stopping: Stopping | None = None
    has_verdicts: bool = True
    wave: int | None = None


def _parts(sample: Sample, splits: Sequence[str], groups: Groups) -> Iterator[tuple[Row, pd.DataFrame]]:
    rows = sample.rows
    found = dict(iter(rows.groupby([rows["split"], rows["ref_id"].map(groups.of_target)])))
    for split in splits:
        for group in groups.names:
            if (split, group) in found:
                yield {"wave": sample.wave, "split": split, "group": group}, found[split, group]


def estimates_in(sample: Sample, splits: Sequence[str], groups: Groups) -> list[Row]:
    return [
        named | {"system": system} | estimate._asdict()
        for named, rows in _parts(sample, splits, groups)
        for system, estimate in sample.estimates(rows).items()
    ]


def gaps_in(sample: Sample, splits: Sequence[str], groups: Groups, measure: Measure) -> list[Row]:
    """Compare each pair in each group of each split. `ahead` names a system that is clearly so."""
    families = [(named, sample.family(rows)) for named, rows in _parts(sample, splits, groups)]
    found = [
        (named | pair | {"difference": difference.gap}, difference, p)
        for named, family in families
        for pair, difference, p in zip(*family, strict=True)
        if pair["n"]
    ]
    gaps: list[Row] = [pair | UNTESTED | {"ahead": None} for pair, *_ in found]
    places = [place for place, gap in enumerate(gaps) if gap["n"] >= FEWEST]
    if places and not (sample.stopping and not sample.stopping.look):
        p = np.array([found[place][2] for place in places])
        family = Family([gaps[place] for place in places], [found[place][1] for place in places], p)
        for place, row in zip(places, _tested(family, sample, measure), strict=True):
            gaps[place] = row
    return gaps


def _tested(family: Family, sample: Sample, measure: Measure) -> list[Row]:
    """Hold the family against the look's threshold, or against the usual level where there are no looks."""
    p, level = {"p": family.p, "p_holm": holm(family.p)}, LEVEL
    if stopping := sample.stopping:
        p = {name: stopping.rule.repeated(stopping.look, values) for name, values in p.items()}
        level = stopping.rule.difference[stopping.look - 1]
    rows = family.rows(intervals_of(measure, family, level) | (p if sample.has_verdicts else {}))
    for row in rows:
        if row["p_holm"] < LEVEL:
            row["ahead"] = row["a" if measure.sign * row["difference"] > 0 else "b"]
    return rows
