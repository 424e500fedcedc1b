"""Every pair of systems compared on a crowd's judgments, for studies, games and imports alike."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.stats.differences import Difference, Pairing, margins, p_values
from analysis.stats.families import holm, holm_levels
from analysis.stats.intervals import steepest_slope
from analysis.stats.paired import classical
from analysis.studies.measures import Measure, Row


def compare_judgments(
    rows: pd.DataFrame, measures: Sequence[Measure], systems: Sequence[str], rule: tuple[int, int] = (1, 1)
) -> list[Row]:
    """Compare each pair of systems on each measure, on the targets that both have.

    `rows` has a judgment each, with its `system`, `ref_id`, `image_id` and `worker`. `rule` is the quorum and
    the number of judgments, for measures that a quorum decides. One measure's pairs are a family for Holm's
    correction, which `low` and `high` follow too: they leave out 0 just when `p_holm` is under 0.05.
    """
    needed = {name for measure in measures for name in (measure.column, measure.votes) if name}
    columns, slope = {name: rows[name].to_numpy(dtype=float) for name in needed}, steepest_slope(*rule)
    families: list[list[Row]] = [[] for _ in measures]
    differences: list[list[Difference]] = [[] for _ in measures]
    for a, b, places, pairing in _pairings(rows, systems):
        for measure, family, found in zip(measures, families, differences, strict=True):
            values = columns[measure.column][places]
            if measure.votes:
                found.append(pairing.of_quorum(values, columns[measure.votes][places], slope))
            else:
                found.append(pairing.of_means(values))
            test = classical(*pairing.means(values).T, binary=bool(measure.votes) and measure.is_share)
            family.append({"a": a, "b": b, "measure": measure.name, "n": pairing.targets} | test)
    p = p_values([each for found in differences for each in found]).reshape(len(measures) or 1, -1)
    return [row for each in zip(measures, families, differences, p, strict=False) for row in _decided(*each)]


def _pairings(
    rows: pd.DataFrame, systems: Sequence[str]
) -> Iterator[tuple[str, str, NDArray[np.intp], Pairing]]:
    """Yield each pair of systems, with the places in `rows` of its judgments of common targets."""
    system = pd.Index(systems).get_indexer(pd.Index(rows["system"]))
    target, picture, worker = (pd.factorize(rows[name])[0] for name in ("ref_id", "image_id", "worker"))
    own = [np.flatnonzero(system == number) for number in range(len(systems))]
    has = [np.bincount(target[places], minlength=target.max(initial=0) + 1) > 0 for places in own]
    for a, b in combinations(range(len(systems)), 2):
        places = np.concatenate([own[a][has[b][target[own[a]]]], own[b][has[a][target[own[b]]]]])
        pairing = Pairing(system[places] == b, target[places], picture[places], worker[places])
        yield systems[a], systems[b], places, pairing


def _decided(
    measure: Measure, family: list[Row], differences: list[Difference], p: NDArray[np.float64]
) -> Iterator[Row]:
    reach, levels = measure.scale[1] - measure.scale[0], holm_levels(p)
    gaps, halves = np.array([each.gap for each in differences]), margins(differences, levels)
    columns = {
        "difference": gaps,
        "low": np.maximum(gaps - halves, -reach),
        "high": np.minimum(gaps + halves, reach),
        "confidence": 1 - levels,
        "p": p,
        "p_holm": holm(p),
        "p_classical_holm": holm([row["p_classical"] for row in family]),
    }
    for row, values in zip(family, np.array(list(columns.values())).T.tolist(), strict=True):
        yield row | dict(zip(columns, values, strict=True))
