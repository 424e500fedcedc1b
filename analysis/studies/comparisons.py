"""Every pair of systems compared on a crowd's judgments, for studies, games and imports alike."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.stats.differences import Difference, Pairing, margins, p_values
from analysis.stats.families import LEVEL, holm, holm_levels
from analysis.stats.intervals import steepest_slope
from analysis.stats.paired import classical
from analysis.studies.measures import Measure, Row
from analysis.studies.stopping import Stopping

CLASSICAL = ["test", "only_a", "only_b", "t", "df", "p_classical", "p_classical_holm"]
VERDICT = ["low", "high", "confidence", "p", "p_holm"]
NOMINAL = ["p_nominal", "p_nominal_holm"]


class Family(NamedTuple):
    """One measure's pairs of systems, tested but not yet held against a threshold."""

    pairs: list[Row]
    differences: list[Difference]
    p: NDArray[np.float64]

    def rows(self, columns: dict[str, NDArray[np.float64]]) -> list[Row]:
        """Give each pair with its difference, and its value in each of these columns."""
        gaps = [each.gap for each in self.differences]
        values = np.array([gaps, *columns.values()]).T.tolist()
        names = ["difference", *columns]
        return [
            pair | dict(zip(names, own, strict=True)) for pair, own in zip(self.pairs, values, strict=True)
        ]


def compare_judgments(
    rows: pd.DataFrame,
    measures: Sequence[Measure],
    systems: Sequence[str],
    rule: tuple[int, int] = (1, 1),
    stopping: Stopping | None = None,
) -> list[Row]:
    """Compare each pair of systems on each measure, on the targets that both have.

    `rows` has a judgment each, with its `system`, `ref_id`, `image_id` and `worker`. `rule` is the quorum and
    the number of judgments, for measures that a quorum decides. One measure's pairs are a family for Holm's
    correction, which `low` and `high` follow too: they leave out 0 just when `p_holm` is under 0.05.
    With `stopping`, the rows are those of its last look, and both allow for all its looks.

    Rows that have an `opponent` are choices, as in `analysis.choices`. A pair then rests on its own meetings.
    """
    families = families_of(rows, measures, systems, rule, with_classical=not stopping)
    return [
        row
        for measure, family in zip(measures, families, strict=True)
        for row in (_at_look(measure, family, stopping) if stopping else _at_once(measure, family))
    ]


def families_of(
    rows: pd.DataFrame,
    measures: Sequence[Measure],
    systems: Sequence[str],
    rule: tuple[int, int],
    *,
    with_classical: bool = False,
) -> list[Family]:
    """Test each measure's pairs, from the arguments of `compare_judgments`."""
    needed = {name for measure in measures for name in (measure.column, measure.votes) if name}
    columns, slope = {name: rows[name].to_numpy(dtype=float) for name in needed}, steepest_slope(*rule)
    families: list[list[Row]] = [[] for _ in measures]
    differences: list[list[Difference]] = [[] for _ in measures]
    is_relative = "opponent" in rows
    for a, b, places, pairing in _pairings(rows, systems):
        for measure, family, found in zip(measures, families, differences, strict=True):
            values = columns[measure.column][places]
            if measure.votes:
                found.append(pairing.of_quorum(values, columns[measure.votes][places], slope))
            else:
                found.append(pairing.of_choices(values) if is_relative else pairing.of_means(values))
            family.append({"a": a, "b": b, "measure": measure.name, "n": pairing.targets})
            if is_relative:
                family[-1] |= _tally(values, rows["worker"].iloc[places])
            if with_classical:
                is_binary = bool(measure.votes) and measure.is_share
                family[-1] |= classical(*pairing.means(values).T, binary=is_binary)
    p = p_values([each for found in differences for each in found]).reshape(len(measures) or 1, -1)
    return list(map(Family, families, differences, p))


def without_verdicts(comparisons: list[Row]) -> list[Row]:
    """Keep only the gaps, where no test would be valid."""
    return [row | dict.fromkeys([*VERDICT, *CLASSICAL], np.nan) for row in comparisons]


def as_estimates(comparisons: list[Row]) -> list[Row]:
    """Keep the gaps and their intervals, where no test would hold its level."""
    return [row | dict.fromkeys(["p", "p_holm", *CLASSICAL], np.nan) for row in comparisons]


def _pairings(
    rows: pd.DataFrame, systems: Sequence[str]
) -> Iterator[tuple[str, str, NDArray[np.intp], Pairing]]:
    """Yield each pair of systems, with the places in `rows` of its judgments of common targets."""
    system = pd.Index(systems).get_indexer(pd.Index(rows["system"]))
    target, picture, worker = (pd.factorize(rows[name])[0] for name in ("ref_id", "image_id", "worker"))
    own = [np.flatnonzero(system == number) for number in range(len(systems))]
    has = [np.bincount(target[places], minlength=target.max(initial=0) + 1) > 0 for places in own]
    opponent = pd.Index(systems).get_indexer(pd.Index(rows["opponent"])) if "opponent" in rows else None

    def meeting(one: int, other: int) -> NDArray[np.intp]:
        return own[one][has[other][target[own[one]]] if opponent is None else opponent[own[one]] == other]

    for a, b in combinations(range(len(systems)), 2):
        places = np.concatenate([meeting(a, b), meeting(b, a)])
        who = worker[places]
        pairing = Pairing(system[places] == b, target[places], picture[places], who, who >= 0)
        yield systems[a], systems[b], places, pairing


def _tally(values: NDArray[np.float64], workers: "pd.Series[str]") -> Row:
    """Count a pair's choices, from A's rows and then B's. The `identical` are those ties that nobody made."""
    wins_a, wins_b = (values.reshape(2, len(values) // 2) == 1).sum(axis=1).tolist()
    ties = len(values) // 2 - wins_a - wins_b
    return {"wins_a": wins_a, "wins_b": wins_b, "ties": ties, "identical": int(workers.isna().sum()) // 2}


def _at_once(measure: Measure, family: Family) -> list[Row]:
    p = {"p": family.p, "p_holm": holm(family.p)}
    p["p_classical_holm"] = holm([row["p_classical"] for row in family.pairs])
    return family.rows(intervals_of(measure, family, LEVEL) | p)


def _at_look(measure: Measure, family: Family, stopping: Stopping) -> list[Row]:
    unknown = np.full(len(family.p), np.nan)
    if not (look := stopping.look):
        return without_verdicts(family.rows(dict.fromkeys(NOMINAL, unknown)))
    nominal = np.array([family.p, holm(family.p)])
    p = dict(zip(["p", "p_holm", *NOMINAL], [*stopping.rule.repeated(look, nominal), *nominal], strict=True))
    intervals = intervals_of(measure, family, stopping.rule.difference[look - 1])
    return family.rows(intervals | p | dict.fromkeys(CLASSICAL, unknown))


def intervals_of(measure: Measure, family: Family, level: float) -> dict[str, NDArray[np.float64]]:
    """Give the columns of each gap's interval, at the level that Holm's correction leaves it."""
    reach, levels = measure.scale[1] - measure.scale[0], holm_levels(family.p, level)
    gaps, halves = np.array([each.gap for each in family.differences]), margins(family.differences, levels)
    return {
        "low": np.maximum(gaps - halves, -reach),
        "high": np.minimum(gaps + halves, reach),
        "confidence": 1 - levels,
    }
