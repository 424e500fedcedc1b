"""The targets that a study can show, and the order in which its seed draws them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from analysis.messages import Part
from evalsite.corpus.lookup import require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.options import ADD_PICTURES
from evalsite.crowd.seeded_order import lot
from evalsite.crowd.texts import as_shown
from evalsite.errors import InputError
from evalsite.studies.tasks.base import Task


class Candidate(NamedTuple):
    """A target that can be shown, and every system's texts for it."""

    id: int
    ref_id: str
    picture: int
    split: str
    texts: dict[str, list[str]]


class TooSmall(InputError):
    """The dataset cannot supply the targets for `detect`. `gap` is the smallest that it can, if any."""

    def __init__(self, *parts: Part, gap: float | None) -> None:
        super().__init__(*parts, field="detect")
        self.gap = gap


class Supply(NamedTuple):
    split: str
    total: int
    pictured: list[Candidate]


def supply_of(
    design: Task, dataset: Dataset, split: str, held_only: bool, coming: Mapping[str, bool] = {}
) -> Supply:
    require_split(dataset, split)
    targets = dataset.targets.filter(split=split)
    said = {name: {} if name in coming else texts_by_target(dataset, name, split) for name in design.systems}
    for name in said.keys() & coming.keys():
        described = targets.exclude(object__picture__file="") if coming[name] else targets
        made_up = [f"{name} {place}" for place in range(design.texts_shown)]
        said[name] = dict.fromkeys(described.values_list("id", flat=True), made_up)
    shown = targets.exclude(object__picture__file="") if held_only else targets
    rows = list(shown.values_list("id", "source_id", "object__picture"))
    if not rows:
        raise InputError(
            f"{dataset} has no pictures for {split}, so it can be scored but not shown. ",
            ADD_PICTURES,
            ".",
            field="splits",
        )
    pictured = [Candidate(*row, split, {name: said[name].get(row[0], []) for name in said}) for row in rows]
    return Supply(split, targets.count(), pictured)


def usable_in(design: Task, supply: Supply, notes: list[str]) -> list[Candidate]:
    """Keep the targets that every system has enough texts for, and note how many others there are."""
    split, total, usable = supply
    reasons = [f"{total - len(usable):,} have no picture"] if len(usable) < total else []
    needed = "no expression" if design.texts_shown == 1 else f"fewer than {design.texts_shown} expressions"
    for system in design.systems:
        kept = [target for target in usable if len(target.texts[system]) >= design.texts_shown]
        if len(kept) < len(usable):
            reasons.append(f"{len(usable) - len(kept):,} have {needed} from {system!r}")
        usable = kept
    if not usable:
        raise InputError(
            f"None of the {total:,} targets of {split} can be used: {', '.join(reasons)}.", field="targets"
        )
    if reasons:
        notes.append(f"{split}: drawn from {len(usable):,} of {total:,} targets; {', '.join(reasons)}.")
    return usable


def possible_with(design: Task, supplies: list[Supply], texts: int) -> int:
    """Count the targets that could be drawn from each split if a stimulus had so many texts."""
    pools = {
        supply.split: [each for each in supply.pictured if min(map(len, each.texts.values())) >= texts]
        for supply in supplies
    }
    return len(first_rounds(design, queues_of(design, pools)))


def first_targets(design: Task, queues: list[list[Candidate]]) -> list[Candidate]:
    rounds = first_rounds(design, queues)
    if len(rounds) < design.targets:
        raise InputError(_too_few(design, queues, len(rounds)), field="targets")
    return list(chain.from_iterable(rounds))


def queues_of(design: Task, pools: dict[str, list[Candidate]]) -> list[list[Candidate]]:
    """Put each split's targets in the order of the draw, without the dropped ones."""
    dropped = set(design.dropped)
    kept = ([each for each in pools[split] if each.ref_id not in dropped] for split in sorted(pools))
    return [sorted(pool, key=lambda target: lot(design.seed, "target", target.ref_id)) for pool in kept]


def first_rounds(design: Task, queues: list[list[Candidate]]) -> list[tuple[Candidate, ...]]:
    return list(islice(rounds_of(queues, design.targets_per_picture), design.targets))


def rounds_of(
    queues: list[list[Candidate]], per_picture: int, taken: Iterable[int] = ()
) -> Iterator[tuple[Candidate, ...]]:
    """Take one target from each split in turn, since some schemes put a picture in two splits.

    `taken` has the picture of each target that was drawn before.
    """
    used = Counter(taken)

    def usable(queue: list[Candidate]) -> Iterator[Candidate]:
        for target in queue:
            if used[target.picture] < per_picture:
                used[target.picture] += 1
                yield target

    return zip(*map(usable, queues), strict=False)


def _too_few(design: Task, queues: list[list[Candidate]], possible: int) -> str:
    remedies = [f"targets = {possible} or less"] if possible else []
    fullest = max(Counter(target.picture for queue in queues for target in queue).values())
    for limit in range(design.targets_per_picture + 1, fullest + 1):
        if len(list(rounds_of(queues, limit))) >= design.targets:
            remedies.append(f"targets_per_picture = {limit}")
            break
    supply = "; ".join(
        f"{queue[0].split} has {len(queue):,} in {len({target.picture for target in queue}):,} pictures"
        for queue in queues
    )
    enough = "text" if design.texts_shown == 1 else f"{design.texts_shown} expressions"
    return (
        f"targets = {design.targets} is too many with targets_per_picture = {design.targets_per_picture}. "
        f"Of targets with a picture and {enough} from every system, {supply}. "
        f"Set {', or '.join(remedies)}."
    )


def stimuli_of(design: Task, target: Candidate) -> dict[tuple[str, ...], list[str]]:
    """Give the texts of each of a target's distinct stimuli, with the systems behind it."""
    stimuli = defaultdict(list)
    for system, texts in target.texts.items():
        if system == HUMAN:
            lots = {lot(design.seed, "reference", target.ref_id, i): text for i, text in enumerate(texts)}
            texts = [lots[each] for each in sorted(lots)]
        # A page shows a set in shuffled order.
        shown = sorted(map(as_shown, texts[: design.texts_shown]))
        stimuli[tuple(shown)].append(system)
    return dict(stimuli)
