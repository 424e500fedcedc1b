"""Which systems Browse shows beside a target. A sweep counts as one, and is folded away."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.system_names import sweeps_of

AT_FIRST = 6
"""So many systems or sweeps are ticked until the researcher chooses."""

Texts = list[tuple[str, bool]]
"""A system's expressions for a target, each with whether it matches the search."""


class Group(NamedTuple):
    label: str
    systems: list[str]


def groups_of(dataset: Dataset) -> dict[str, Group]:
    """Give each sweep and each other system, by the name of its first system."""
    sweeps = {name: names for name, names in sweeps_of(dataset).items() if len(names) > 1}
    groups = [Group(f"{name} (sweep of {len(names)})", names) for name, names in sweeps.items()]
    swept = {system for group in groups for system in group.systems}
    groups += [
        Group(name, [name]) for name in dataset.systems.values_list("name", flat=True) if name not in swept
    ]
    return {group.systems[0]: group for group in sorted(groups)}


def arranged(
    said: Mapping[str, Texts], groups: Mapping[str, Group], ticked: Collection[str], sought: Collection[str]
) -> dict[str, Any]:
    """Sort what was said of a target for its card. What is sought or found shows even if not ticked."""
    plain, folded = [HUMAN], []
    for key, group in groups.items():
        present = [name for name in group.systems if name in said]
        matches = sum(found for name in present for _, found in said[name])
        if present and (key in ticked or matches):
            if len(group.systems) == 1:
                plain += present
            else:
                folded.append((group.label, matches, [(name, said[name]) for name in present]))
    names = dict.fromkeys([*plain, *sought])
    return {"said": [(name, said[name]) for name in names if name in said], "sweeps": folded}
