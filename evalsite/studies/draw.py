"""Drawing a study's targets and stimuli, and working out what it needs. Nothing here writes."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

from analysis.messages import message_of
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.crowd.review import note_on_dropped, require_droppable
from evalsite.errors import InputError
from evalsite.studies.candidates import (
    Candidate,
    first_rounds,
    first_targets,
    possible_with,
    queues_of,
    stimuli_of,
    supply_of,
    usable_in,
)
from evalsite.studies.comparison import require_comparison, require_parts
from evalsite.studies.gold_items import Known, draw_known, set_aside
from evalsite.studies.pairing import paired
from evalsite.studies.portions import Portion, portions_of
from evalsite.studies.sides import Systems
from evalsite.studies.tasks.base import Task


class Drawn(NamedTuple):
    target: Candidate
    stimuli: dict[tuple[str, ...], Systems]
    """The systems behind each distinct stimulus."""
    portion: Portion = Portion()

    def slots(self, design: Task) -> int:
        """Count the judgments that each of its stimuli gets, unless it is a tie."""
        return design.judgments + self.portion.repeated

    def counts(self, design: Task) -> list[int]:
        """Count each stimulus's judgments. One with too few texts to fill the task's sides is a tie."""
        return [self.slots(design) * (len(texts) == design.texts_in_all) for texts in self.stimuli]


@dataclass(frozen=True)
class Plan:
    design: Task
    dataset: Dataset
    drawn: list[Drawn]
    notes: list[str]
    known: list[Known] = field(default_factory=list)
    replacements: frozenset[int] = frozenset()
    """The targets that are drawn only because others were dropped."""
    queues: list[list[Candidate]] = field(default_factory=list)
    """All that each split could supply, in the order of the draw."""

    @property
    def pictures(self) -> set[int]:
        return {each.target.picture for each in self.drawn} | {each.picture for each in self.known}

    @property
    def stimuli(self) -> int:
        """How many are judged."""
        return sum(count > 0 for each in self.drawn for count in each.counts(self.design))

    @property
    def judgments(self) -> int:
        return self._slots(self.drawn).total()

    @property
    def judged_pictures(self) -> int:
        """How many pictures have slots, and so the most stimuli that one worker can judge."""
        return len(+self._slots(self.drawn))

    @property
    def busiest_picture(self) -> int:
        """The most slots on one picture, each of which needs a different worker."""
        return max(self._slots(self.drawn).values())

    def _slots(self, drawn: list[Drawn]) -> Counter[int]:
        slots = Counter[int]()
        for each in drawn:
            slots[each.target.picture] += sum(each.counts(self.design))
        return slots

    @property
    def assignments(self) -> int:
        """The fewest that fill it. With looks it is the most, as a service's quote counts them."""
        batch, numbers = self.design.batch, {each.portion.part for each in self.drawn}
        parts = (self._slots([each for each in self.drawn if each.portion.part == n]) for n in numbers)
        by_parts = sum(max(*slots.values(), math.ceil(slots.total() / batch)) for slots in parts)
        return min(by_parts, self.judgments // batch + self.busiest_picture)

    @property
    def workers(self) -> int:
        return max(self.busiest_picture, math.ceil(self.assignments / self.design.assignments_per_worker))


def foresee(design: Task, dataset: Dataset, coming: Mapping[str, bool]) -> None:
    """Draw with made-up texts for the systems that are still to come. `detect` depends on the real ones."""
    if design.detect and coming:
        require_comparison(design)
    else:
        make_plan(design, dataset, False, coming)


def make_plan(design: Task, dataset: Dataset, held_only: bool, coming: Mapping[str, bool] = {}) -> Plan:
    require_comparison(design)
    notes: list[str] = []
    supplies = [supply_of(design, dataset, split, held_only, coming) for split in design.splits]
    ids = dataset.targets.values_list("source_id", flat=True)
    require_droppable(design.dropped, ids, f"target in {dataset} with the ref_id")
    try:
        pools = {each.split: usable_in(design, each, notes) for each in supplies}
        if design.detect:
            pools = _with_spare_pictures(design, dataset, pools, held_only)
        if not all(queues := queues_of(design, pools)):
            raise InputError("dropped leaves one of the splits with no target.", field="dropped")
        design = _sized(design, queues)
        targets = first_targets(design, queues)
    except InputError as error:
        if error.field == "detect":
            raise
        advice = design.advice(partial(possible_with, design, supplies))
        raise InputError(message_of(error), advice, field=error.field) from None
    portions = portions_of(design, targets)
    require_parts(design, targets, portions)
    drawn = [Drawn(target, stimuli_of(design, target), portions[target.id]) for target in targets]
    drawn = paired(design, drawn)
    notes += notes_on_texts(design, drawn)
    design = _with_possible_batch(design, drawn, notes)
    known = draw_known(design, dataset, {target.picture for target in targets}, held_only)
    dropped = set(design.dropped)
    notes += note_on_dropped(sum(each.ref_id in dropped for pool in pools.values() for each in pool))
    return Plan(design, dataset, drawn, notes, known, _replacements(design, pools, targets), queues)


def _with_spare_pictures(
    design: Task, dataset: Dataset, pools: dict[str, list[Candidate]], held_only: bool
) -> dict[str, list[Candidate]]:
    """Take the pictures for practice and checks out of the pools."""
    pictures = {each.picture for pool in pools.values() for each in pool}
    spare, dropped = set_aside(design, dataset, len(pictures), held_only), set(design.dropped)
    # The dropped ones stay, to be counted. They are never drawn.
    left = {
        split: [each for each in pool if each.picture not in spare or each.ref_id in dropped]
        for split, pool in pools.items()
    }
    if not all(left.values()):
        raise InputError("Practice and checks would take all the pictures of a split.", field="practice")
    return left


def _sized(design: Task, queues: list[list[Candidate]]) -> Task:
    """Work `targets` out from `detect`. A stored draft has its size already, and keeps it."""
    if not design.detect or "targets" in design.model_fields_set:
        return design
    from evalsite.studies.sizing import sized

    return sized(design, queues)


def _replacements(design: Task, pools: dict[str, list[Candidate]], drawn: list[Candidate]) -> frozenset[int]:
    if not design.dropped:
        return frozenset()
    first = first_rounds(design, queues_of(design.model_copy(update={"dropped": []}), pools))
    return frozenset(each.id for each in drawn) - {each.id for each in chain.from_iterable(first)}


def notes_on_texts(design: Task, drawn: list[Drawn]) -> list[str]:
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
    pictures = len({each.target.picture for each in drawn if any(each.counts(design))})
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
