"""Drawing a study's targets and stimuli, and working out what it needs. Nothing here writes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from analysis.messages import message_of
from evalsite.corpus.lookup import require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.options import ADD_PICTURES
from evalsite.crowd.review import note_on_dropped, require_droppable
from evalsite.crowd.seeded_order import lot
from evalsite.errors import InputError
from evalsite.studies.gold_items import Known, draw_known
from evalsite.studies.portions import Portion, portions_of
from evalsite.studies.tasks.base import Task


class Candidate(NamedTuple):
    """A target that can be shown, and every system's texts for it."""

    id: int
    ref_id: str
    picture: int
    split: str
    texts: dict[str, list[str]]


class Supply(NamedTuple):
    split: str
    total: int
    pictured: list[Candidate]


class Drawn(NamedTuple):
    target: Candidate
    stimuli: dict[tuple[str, ...], list[str]]
    """The systems behind each distinct stimulus."""
    portion: Portion = Portion()

    def slots(self, design: Task) -> int:
        """Count the judgments that each of its stimuli gets."""
        return design.judgments + self.portion.repeated


@dataclass(frozen=True)
class Plan:
    design: Task
    dataset: Dataset
    drawn: list[Drawn]
    notes: list[str]
    known: list[Known] = field(default_factory=list)
    replacements: frozenset[int] = frozenset()
    """The targets that are drawn only because others were dropped."""

    @property
    def pictures(self) -> set[int]:
        return {each.target.picture for each in self.drawn} | {each.picture for each in self.known}

    @property
    def stimuli(self) -> int:
        return sum(len(each.stimuli) for each in self.drawn)

    @property
    def judgments(self) -> int:
        return sum(len(each.stimuli) * each.slots(self.design) for each in self.drawn)

    @property
    def busiest_picture(self) -> int:
        """The most slots on one picture, each of which needs a different worker."""
        slots = Counter[int]()
        for each in self.drawn:
            slots[each.target.picture] += len(each.stimuli) * each.slots(self.design)
        return max(slots.values())

    @property
    def assignments(self) -> int:
        return max(self.busiest_picture, math.ceil(self.judgments / self.design.batch))

    @property
    def workers(self) -> int:
        return max(self.busiest_picture, math.ceil(self.assignments / self.design.assignments_per_worker))


def make_plan(design: Task, dataset: Dataset, held_only: bool) -> Plan:
    notes: list[str] = []
    supplies = [_supply(design, dataset, split, held_only) for split in design.splits]
    ids = dataset.targets.values_list("source_id", flat=True)
    require_droppable(design.dropped, ids, f"target in {dataset} with the ref_id")
    try:
        pools = {each.split: _candidates(design, each, notes) for each in supplies}
        targets = _draw(design, pools)
    except InputError as error:
        advice = design.advice(partial(_possible, design, supplies))
        raise InputError(message_of(error), advice, field=error.field) from None
    portions = portions_of(design, targets)
    drawn = [Drawn(target, _stimuli(design, target), portions[target.id]) for target in targets]
    notes += _notes_on_texts(design, drawn)
    design = _with_possible_batch(design, drawn, notes)
    known = draw_known(design, dataset, {target.picture for target in targets}, held_only)
    dropped = set(design.dropped)
    notes += note_on_dropped(sum(each.ref_id in dropped for pool in pools.values() for each in pool))
    return Plan(design, dataset, drawn, notes, known, _replacements(design, pools, targets))


def _replacements(design: Task, pools: dict[str, list[Candidate]], drawn: list[Candidate]) -> frozenset[int]:
    if not design.dropped:
        return frozenset()
    first = _first_rounds(design, _queues(design.model_copy(update={"dropped": []}), pools))
    return frozenset(each.id for each in drawn) - {each.id for each in chain.from_iterable(first)}


def _supply(design: Task, dataset: Dataset, split: str, held_only: bool) -> Supply:
    require_split(dataset, split)
    said = {system: texts_by_target(dataset, system, split) for system in design.systems}
    targets = dataset.targets.filter(split=split)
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


def _candidates(design: Task, supply: Supply, notes: list[str]) -> list[Candidate]:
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


def _possible(design: Task, supplies: list[Supply], texts: int) -> int:
    """Count the targets that could be drawn from each split if a stimulus had so many texts."""
    pools = {
        supply.split: [each for each in supply.pictured if min(map(len, each.texts.values())) >= texts]
        for supply in supplies
    }
    return len(_first_rounds(design, _queues(design, pools)))


def _draw(design: Task, pools: dict[str, list[Candidate]]) -> list[Candidate]:
    queues = _queues(design, pools)
    if not all(queues):
        raise InputError("dropped leaves one of the splits with no target.", field="dropped")
    rounds = _first_rounds(design, queues)
    if len(rounds) < design.targets:
        raise InputError(_too_few(design, queues, len(rounds)), field="targets")
    return list(chain.from_iterable(rounds))


def _queues(design: Task, pools: dict[str, list[Candidate]]) -> list[list[Candidate]]:
    dropped = set(design.dropped)
    kept = ([each for each in pools[split] if each.ref_id not in dropped] for split in sorted(pools))
    return [sorted(pool, key=lambda target: lot(design.seed, "target", target.ref_id)) for pool in kept]


def _first_rounds(design: Task, queues: list[list[Candidate]]) -> list[tuple[Candidate, ...]]:
    return list(islice(_rounds(queues, design.targets_per_picture), design.targets))


def _rounds(queues: list[list[Candidate]], per_picture: int) -> Iterator[tuple[Candidate, ...]]:
    """Take one target from each split in turn, since some schemes put a picture in two splits."""
    used: Counter[int] = Counter()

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
        if len(list(_rounds(queues, limit))) >= design.targets:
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


def _stimuli(design: Task, target: Candidate) -> dict[tuple[str, ...], list[str]]:
    stimuli = defaultdict(list)
    for system, texts in target.texts.items():
        if system == HUMAN:
            lots = {lot(design.seed, "reference", target.ref_id, i): text for i, text in enumerate(texts)}
            texts = [lots[each] for each in sorted(lots)]
        # A page shows any run of white space as one space, and a set in shuffled order.
        shown = sorted(" ".join(text.split()) for text in texts[: design.texts_shown])
        stimuli[tuple(shown)].append(system)
    return dict(stimuli)


def _notes_on_texts(design: Task, drawn: list[Drawn]) -> list[str]:
    notes = []
    for system in design.systems:
        if system == HUMAN:
            continue
        texts = [each.target.texts[system] for each in drawn]
        if longer := sum(len(each) > design.texts_shown for each in texts):
            first = "first is" if design.texts_shown == 1 else f"first {design.texts_shown} are"
            notes.append(f"{system!r} has further expressions for {longer:,} targets; the {first} shown.")
        if empty := sum(not text.strip() for each in texts for text in each[: design.texts_shown]):
            notes.append(f"{system!r} has {empty:,} empty expressions, which are shown and judged as such.")
    return notes


def _with_possible_batch(design: Task, drawn: list[Drawn], notes: list[str]) -> Task:
    pictures = len({each.target.picture for each in drawn})
    if design.batch <= pictures:
        return design
    if "batch" in design.model_fields_set:
        raise InputError(
            f"batch = {design.batch} is more than the study's {pictures} pictures, and a worker meets each "
            f"picture once. Set batch = {pictures} or less.",
            field="batch",
        )
    notes.append(f"An assignment has {pictures} stimuli, since the study has no more pictures than that.")
    return design.model_copy(update={"batch": pictures})
