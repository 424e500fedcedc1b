"""One assignment of a draft, dealt and answered as a worker's is, but in memory. Nothing here writes."""

import secrets
from collections.abc import Callable
from typing import Any

from evalsite.corpus.models import Target
from evalsite.crowd.errors import Refusal
from evalsite.crowd.preview import CODE, Sitting
from evalsite.studies.draw import Plan
from evalsite.studies.models import Stimulus, StudyTarget, Trial
from evalsite.studies.portions import portions_of_known
from evalsite.studies.sides import kind_of
from evalsite.studies.tasks.base import Task


def begin(plan: Plan, address_of: Callable[[int], str]) -> Sitting:
    """Deal a first worker's assignment. `address_of` gives a picture's address, by primary key."""
    task, shuffler = plan.design, secrets.SystemRandom()
    portions = {each.target.id: each.portion for each in plan.drawn}
    portions |= portions_of_known(task, [each.target for each in plan.known])
    known = [(each.target, each.texts, str(each.role), each.truth) for each in plan.known]
    hand = [(key, list(texts), str(Stimulus.Role.JUDGED), list[bool]()) for key, texts in _dealt(plan)]
    hand += shuffler.sample(known[task.practice :], task.checks)
    shuffler.shuffle(hand)
    hand = known[: task.practice] + hand
    targets = Target.objects.select_related("object__picture").in_bulk([each[0] for each in hand])
    cards = []
    for key, texts, role, truth in hand:
        thing = targets[key].object
        picture = thing.picture
        image = {"url": address_of(picture.pk), "width": picture.width, "height": picture.height}
        stimulus = {"texts": texts, "role": role, "truth": truth}
        target = {"box": thing.box, "width": picture.width, "height": picture.height}
        target |= {"rated": portions[key].rated, "source_id": key}
        cards.append({"key": secrets.token_hex(4), "image": image, "target": target, "stimulus": stimulus})
    return {"hand": cards, "at": 0, "answers": {}}


def _dealt(plan: Plan) -> list[tuple[int, tuple[str, ...]]]:
    """Choose the stimuli that count, each as its target's primary key and its texts."""
    from evalsite.studies.slot_choice import FreeSlot, deal_by_part

    task = plan.design
    stimuli = [
        (each, texts, count)
        for each in plan.drawn
        for texts, count in zip(each.stimuli, each.counts(task), strict=True)
    ]
    parts: list[list[FreeSlot]] = [[] for _ in range(task.looks)]
    for n, (each, texts, count) in enumerate(stimuli):
        slot = FreeSlot(n, n, each.target.picture, kind_of(each.stimuli[texts], 0))
        parts[each.portion.part - 1] += [slot] * count
    hand = deal_by_part(parts, task.batch, spread=task.assignments_per_worker > 1)
    return [(each.target.id, texts) for each, texts, _ in (stimuli[slot.stimulus] for slot in hand)]


def step_of(task: Task, sitting: Sitting) -> dict[str, Any]:
    hand, at, answers = sitting["hand"], sitting["at"], sitting["answers"]
    if at == len(hand):
        return {"id": "done", "kind": "done", "code": CODE, "more": False}
    return task.step(_trial(sitting), answers, len(hand), task.practice) | {
        "image": hand[at]["image"],
        "preload": hand[at + 1]["image"]["url"] if at + 1 < len(hand) else None,
    }


def answer(task: Task, sitting: Sitting, step: str, given: dict[str, Any]) -> Sitting:
    current = step_of(task, sitting)
    if step != current["id"] or current["kind"] == "done":
        raise Refusal("step", "This is not the step that you are on.")
    trial, kind = _trial(sitting), step.partition(".")[2]
    answers = sitting["answers"] | {kind: {} if kind == "feedback" else task.accept(kind, trial, given)}
    if len(answers) < len(task.steps_of(trial.stimulus)):
        return sitting | {"answers": answers}
    return sitting | {"at": sitting["at"] + 1, "answers": {}}


def _trial(sitting: Sitting) -> Trial:
    card = sitting["hand"][sitting["at"]]
    target = StudyTarget(**card["target"])
    place = {"position": sitting["at"] + 1, "answered": len(sitting["answers"])}
    return Trial(key=card["key"], stimulus=Stimulus(target=target, **card["stimulus"]), **place)
