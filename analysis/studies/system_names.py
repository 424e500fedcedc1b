"""The names of the systems behind a stimulus: as one cell that can be read back, and as they were frozen."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd


def joined_names(systems: Iterable[str]) -> str:
    """Join names, as in `beam | greedy`. A bar within a name is doubled."""
    return " | ".join(name.replace("|", "||") for name in systems)


def split_names(cell: str) -> list[str]:
    return [name.replace("||", "|") for name in cell.split(" | ")]


def as_opened(rows: pd.DataFrame, facts: Mapping[str, Any]) -> pd.DataFrame:
    """Give renamed systems the names that they had at opening, so that a rename changes no digest."""
    if not (names := facts.get("opened_as")):
        return rows

    def one(name: str) -> str:
        return str(names.get(name, name))

    def several(cell: str) -> str:
        return joined_names(map(one, split_names(cell)))

    readers = {"system": one} | dict.fromkeys(["systems", "systems_1", "systems_2"], several)
    return rows.assign(
        **{c: rows[c].map(read, na_action="ignore") for c, read in readers.items() if c in rows}
    )
