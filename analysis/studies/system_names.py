"""The names of all the systems behind a stimulus, as one cell that can be read back."""

from collections.abc import Iterable


def joined_names(systems: Iterable[str]) -> str:
    """Join names, as in `beam | greedy`. A bar within a name is doubled."""
    return " | ".join(name.replace("|", "||") for name in systems)


def split_names(cell: str) -> list[str]:
    return [name.replace("||", "|") for name in cell.split(" | ")]
