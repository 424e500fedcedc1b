"""Naming several systems at once, by their sweep or by a pattern."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError

HELP = "a sweep's name, or a quoted pattern such as 'base top-k*', stands for all of its systems"


def sweeps_of(dataset: Dataset) -> dict[str, list[str]]:
    """Give each sweep's systems. They are named after the sweep, and then the decoder that made them."""
    sweeps: dict[str, list[str]] = {}
    for name, origin in dataset.systems.order_by("pk").values_list("name", "origin"):
        sweep, _, decoder = name.rpartition(" ")
        if sweep and decoder == origin.get("decoder"):
            sweeps.setdefault(sweep, []).append(name)
    return sweeps


def expand_systems(dataset: Dataset, names: Iterable[str]) -> list[str]:
    """Put its systems in place of each sweep or pattern, and name each system once.

    A system's exact name wins. `human` matches no pattern, and like an unknown name is left to the caller.
    """
    known, sweeps = list(dataset.systems.order_by("pk").values_list("name", flat=True)), sweeps_of(dataset)
    found = []
    for name in names:
        if name in known:
            found.append(name)
        elif name in sweeps or not set(name) & set("*?["):
            found += sweeps.get(name, [name])
        elif matching := [each for each in known if fnmatchcase(each, name)]:
            found += matching
        else:
            has = ", ".join(sorted(known)) or "none"
            raise InputError(f"No system of {dataset} matches {name!r}. It has: {has}.", field="systems")
    return list(dict.fromkeys(found))
