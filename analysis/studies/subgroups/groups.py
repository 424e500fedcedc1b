"""Turning a column's values into groups of targets."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

PREFIX = "column_"
"""Precedes the name of a dataset's own column among a study's stimuli, so that none of ours clashes."""
EMPTY = "(empty)"
MOST_NUMBERS, MOST_GROUPS = 10, 100
NUMBER = re.compile(r"[+-]?([0-9]{1,18}\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")


class ColumnError(ValueError):
    """Results cannot be broken down by this column."""


class Groups(NamedTuple):
    of_target: dict[str, str]
    names: list[str]
    """In the order to show them."""
    is_binned: bool


def offered(built_in: Collection[str], kept: Collection[str]) -> dict[str, str]:
    """Give each name that a user can ask for, with its column. One that is taken keeps its `PREFIX`."""
    own = {
        PREFIX * (name in built_in or name.startswith(PREFIX)) + name: PREFIX + name for name in sorted(kept)
    }
    return own | {name: name for name in built_in}


def chosen(asked: str, choices: dict[str, str]) -> str:
    """Find the name that was asked for. Its case and its prefix matter only where they must."""
    alike = [
        name for name, column in choices.items() if asked.casefold() in (name.casefold(), column.casefold())
    ]
    if asked in choices or len(alike) == 1:
        return asked if asked in choices else alike[0]
    raise ColumnError(
        f"There is no column {asked!r} to break results down by. Choose from: {', '.join(choices)}."
    )


def groups_of(name: str, values: "pd.Series[str]", first: Collection[str]) -> Groups:
    """Group the targets that index these texts. Many numbers are cut at the quartiles of the `first` targets.

    Later targets move no cut, so that a further wave leaves the earlier ones' groups as they were.
    """
    numbers = values[[bool(NUMBER.fullmatch(each)) for each in values]].astype(float)
    basis = numbers[numbers.index.isin(first)]
    is_binned = basis.nunique() > MOST_NUMBERS
    labels, bins = _binned(numbers, basis) if is_binned else _as_written(numbers, values)
    found = {key: labels.get(key, value or EMPTY) for key, value in values.to_dict().items()}
    if (count := len({found[key] for key in first})) > MOST_GROUPS:
        raise ColumnError(
            f"The column {name!r} has {count:,} different values here, and the limit is {MOST_GROUPS}. "
            "Add a column with fewer to the dataset's table, and import that again."
        )
    texts = sorted(set(found.values()) - set(bins), key=lambda each: (each == EMPTY, each.casefold(), each))
    return Groups({str(key): group for key, group in found.items()}, [*bins, *texts], is_binned)


def _binned(numbers: "pd.Series[float]", basis: "pd.Series[float]") -> tuple[dict[object, str], list[str]]:
    cuts = np.unique(np.quantile(basis.to_numpy(), [0.25, 0.5, 0.75], method="inverted_cdf"))
    # A cut at the highest value would leave nothing above it.
    cuts = np.unique(np.minimum(cuts, basis[basis < basis.max()].max()))
    ends = [f"{cut:.15g}" for cut in cuts]
    names = [f"up to {ends[0]}", *(f"over {a}, up to {b}" for a, b in pairwise(ends))]
    names.append(f"over {ends[-1]}")
    places = np.searchsorted(cuts, numbers.to_numpy())
    return {key: names[place] for key, place in zip(numbers.index, places, strict=True)}, names


def _as_written(numbers: "pd.Series[float]", values: "pd.Series[str]") -> tuple[dict[object, str], list[str]]:
    """Keep each number's own spelling, since 1.1 and 1.10 may be two versions, and order them by size."""
    texts = values[numbers.index]
    return dict(texts.items()), [text for _, text in sorted(set(zip(numbers, texts, strict=True)))]
