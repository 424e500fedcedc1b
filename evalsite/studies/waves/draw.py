"""Drawing a further wave's targets and stimuli. Nothing here writes."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

from evalsite.corpus.models import HUMAN
from evalsite.crowd.review import note_on_dropped, require_droppable
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.studies.candidates import Candidate, stimuli_of, supply_of
from evalsite.studies.draw import Drawn, Plan, notes_on_texts
from evalsite.studies.models import Study
from evalsite.studies.pairing import paired
from evalsite.studies.portions import portions_of
from evalsite.studies.sides import renamed
from evalsite.studies.tasks import task_of
from evalsite.studies.tasks.base import Task
from evalsite.studies.waves.asked import AGAINST, Asked, frozen_names, require_whole, systems_of
from evalsite.studies.waves.earlier import Earlier, Texts, earlier_in
from evalsite.studies.waves.further import further_targets


@dataclass(frozen=True)
class WavePlan:
    """A wave that is drawn but not added. Systems go by the names that they have now."""

    study: Study
    asked: Asked
    number: int
    new: list[str]
    against: list[str]
    plan: Plan
    returning: int
    """How many of its targets an earlier wave has read."""
    names: dict[str, str]
    """The name that stimuli store for each of the study's systems."""
    digest: str

    @property
    def summary(self) -> str:
        earlier, more = ", ".join(self.against), counted(self.asked.targets or 0, "more target")
        if not self.new:
            return f"{more} from each split, for {earlier}"
        compared = f"{', '.join(self.new)} against {earlier}"
        return f"{compared}, and {more} from each split" if self.asked.targets else compared


def plan_wave(study: Study, asked: Asked) -> WavePlan:
    study.require_opened()
    require_whole(asked)
    digests = [study.digest, *study.waves.order_by("number").values_list("digest", flat=True)]
    new, against = systems_of(study, asked)
    design, earlier = _design_of(study, asked, [*against, *new]), earlier_in(study)
    supplies = [supply_of(design, study.dataset, split, True) for split in sorted(design.splits)]
    present = {each.id: each for supply in supplies for each in supply.pictured}
    notes: list[str] = []
    drawn = _returning(study, design, earlier, present, new, notes) if new else []
    returning = len(drawn)
    if asked.targets:
        _require_unchanged(study, design, earlier, present, against)
        targets = further_targets(design, supplies, earlier, notes)
        drawn += _portioned(design, [Drawn(each, stimuli_of(design, each)) for each in targets])
    drawn = paired(design, drawn)
    notes += notes_on_texts(design.model_copy(update={"systems": new}), drawn[:returning])
    notes += notes_on_texts(design, drawn[returning:])
    notes += note_on_dropped(len(set(asked.drop)))
    number, plan = len(digests) + 1, Plan(design, study.dataset, drawn, notes)
    names = frozen_names(study, new, number)
    digest = _digest(digests[-1], drawn, names)
    return WavePlan(study, asked, number, new, against, plan, returning, names, digest)


def _design_of(study: Study, asked: Asked, systems: list[str]) -> Task:
    """Give the study's design as it applies to the wave, which has no looks."""
    design, ids = task_of(study.design), study.dataset.targets.values_list("source_id", flat=True)
    require_droppable(asked.drop, ids, f"target in {study.dataset} with the ref_id")
    own = {"systems": systems, "targets": asked.targets or 0, "looks": 1, "detect": None}
    limit = asked.targets_per_picture or design.targets_per_picture
    dropped = [*design.dropped, *chain(*study.waves.values_list("dropped", flat=True)), *asked.drop]
    return design.model_copy(update=own | {"targets_per_picture": limit, "dropped": dropped})


def _portioned(design: Task, drawn: list[Drawn]) -> list[Drawn]:
    portions = portions_of(design, [each.target for each in drawn])
    return [each._replace(portion=portions[each.target.id]) for each in drawn]


def _now(design: Task, target: Candidate, system: str) -> Texts | None:
    """Give what the system's stimulus would show if it were drawn now, or None if it has too few texts."""
    if len(target.texts[system]) < design.texts_shown:
        return None
    return next(iter(stimuli_of(design, target._replace(texts={system: target.texts[system]}))))


def _returning(
    study: Study,
    design: Task,
    earlier: Earlier,
    present: dict[int, Candidate],
    new: list[str],
    notes: list[str],
) -> list[Drawn]:
    """Draw the targets that the results read again. One that any system lacks leaves for all of them."""
    targets = [present[key] for key in earlier.read if key in present]
    targets = [each for each in targets if each.ref_id not in design.dropped]
    # An earlier system that sat a wave out has no frozen text for that wave's targets.
    gaps = [name for name in design.systems if any(name not in earlier.texts[each.id] for each in targets)]
    _require_unchanged(study, design, earlier, present, [name for name in gaps if name not in new])
    lacking = "lack" if design.texts_shown == 1 else "lack enough"
    drawn, reasons = [], defaultdict[str, int](int)
    for target in targets:
        frozen, stimuli = earlier.texts[target.id], defaultdict[Texts, list[str]](list)
        for system in design.systems:
            if not (texts := frozen[system] if system in frozen else _now(design, target, system)):
                reasons[f"{'have an erased' if system in frozen else lacking} text from {system!r}"] += 1
                break
            stimuli[texts].append(system)
        else:
            drawn.append(Drawn(target, dict(stimuli)))
    why = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    if not drawn:
        raise InputError(
            f"None of the study's targets can be judged again: {why or 'all are dropped'}.", field="systems"
        )
    if reasons:
        notes.append(f"Of the study's {len(targets):,} targets, {why}. They are left out for every system.")
    return _portioned(design, drawn)


def _require_unchanged(
    study: Study, design: Task, earlier: Earlier, present: dict[int, Candidate], systems: list[str]
) -> None:
    """Refuse to take further texts from a system whose frozen ones it would no longer give.

    References cannot be replaced, and a text that a player has had erased is no change of the system.
    """
    erased = set(study.dataset.erased_texts.values_list("system", "target"))
    for system in (name for name in systems if name != HUMAN):
        frozen = {key: texts for key, said in earlier.texts.items() if (texts := said.get(system))}
        compared = [present[key] for key in frozen if key in present and (system, key) not in erased]
        if changed := [each for each in compared if _now(design, each, system) != frozen[each.id]]:
            raise InputError(
                f"{system!r} has other texts now for {len(changed):,} of its {len(frozen):,} frozen targets, "
                f"such as {changed[0].ref_id}, so it is no longer the system that was judged. "
                "Import its earlier outputs again, or leave it out of ",
                AGAINST,
                ". To judge the new outputs, import them under another name and add that as a new system.",
            )


def _digest(before: str, drawn: list[Drawn], names: dict[str, str]) -> str:
    shown = [
        (each.target.ref_id, each.portion, texts, renamed(systems, names.__getitem__))
        for each in drawn
        for texts, systems in each.stimuli.items()
    ]
    return hashlib.sha256(json.dumps([before, shown]).encode()).hexdigest()
