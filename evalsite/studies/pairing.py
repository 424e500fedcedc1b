"""Setting systems' texts side by side, for a task whose stimuli have two sides. Nothing here writes."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from typing import TYPE_CHECKING

from evalsite.crowd.seeded_order import lot
from evalsite.errors import InputError
from evalsite.studies.sides import Side, Systems
from evalsite.studies.tasks.base import Task

if TYPE_CHECKING:
    from evalsite.studies.draw import Drawn

Leads = Counter[tuple[str, str, str]]
"""How often one system has been put before another: by split, and under the empty name in all splits."""


def paired(design: Task, drawn: list["Drawn"]) -> list["Drawn"]:
    """Give each target a stimulus for every two of its texts, if the task shows them side by side.

    A text that several systems wrote stays as a stimulus too, which has no slots and stands for their tie.
    Each pair of systems takes turns to come first, in the order in which the targets are dealt.
    """
    if design.sides == 1:
        return drawn
    if len(design.systems) < 2:
        raise InputError("This task sets systems side by side, so it needs two or more.", field="systems")
    if all(len(each.stimuli) == 1 for each in drawn):
        raise InputError(
            "The systems wrote the same text for every target that was drawn, so all are ties and there is "
            "nothing to judge. Draw more targets, or choose other systems.",
            field="systems",
        )
    places = {picture: n for n, picture in enumerate(dict.fromkeys(each.target.picture for each in drawn))}
    leads = Leads()
    stimuli = {
        each.target.id: dict(_stimuli(design, each, leads))
        for each in sorted(drawn, key=lambda each: (each.portion.part, places[each.target.picture]))
    }
    return [each._replace(stimuli=stimuli[each.target.id]) for each in drawn]


def _stimuli(design: Task, drawn: "Drawn", leads: Leads) -> Iterator[tuple[tuple[str, ...], Systems]]:
    sides = sorted(map(Side._make, drawn.stimuli.items()), key=lambda s: design.systems.index(s.systems[0]))
    yield from (side for side in sides if len(side.systems) > 1)
    for pair in combinations(sides, 2):
        one, other = pair[:: 1 if lot(design.seed, "side", drawn.target.ref_id)[0] % 2 else -1]
        scopes, names = (drawn.target.split, ""), list(product(one.systems, other.systems))
        if [sum(leads[s, a, b] - leads[s, b, a] for a, b in names) for s in scopes] > [0, 0]:
            one, other = other, one
        leads.update(product(scopes, one.systems, other.systems))
        yield one.texts + other.texts, [one.systems, other.systems]
