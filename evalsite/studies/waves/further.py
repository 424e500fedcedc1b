"""Continuing a study's draw of targets. Nothing here writes."""

from collections import Counter
from itertools import chain, islice

from analysis.messages import Message
from evalsite.errors import InputError
from evalsite.studies.candidates import Candidate, Supply, queues_of, rounds_of, usable_in
from evalsite.studies.tasks.base import Task
from evalsite.studies.waves.asked import PER_PICTURE, TARGETS
from evalsite.studies.waves.earlier import Earlier


def further_targets(
    design: Task, supplies: list[Supply], earlier: Earlier, notes: list[str]
) -> list[Candidate]:
    """Draw `design.targets` more from each split: first those never read, then those on new pictures."""
    used, pools = earlier.used, {each.split: usable_in(design, each, notes) for each in supplies}
    queues = [
        sorted(
            (each for each in queue if each.id not in earlier.read and each.picture not in earlier.reserved),
            key=lambda each: (each.id not in earlier.unread, each.picture in used),
        )
        for queue in queues_of(design, pools)
    ]
    rounds = list(islice(rounds_of(queues, design.targets_per_picture, used.elements()), design.targets))
    if len(rounds) < design.targets:
        raise InputError(_too_few(design, queues, used, len(rounds)))
    targets = list(chain.from_iterable(rounds))
    if again := sum(each.id in earlier.unread for each in targets):
        notes.append(f"Targets from parts that the first wave never read: {again:,}.")
    if shared := sum(each.picture in used for each in targets):
        notes.append(
            f"New targets on pictures of earlier waves: {shared:,}, with up to {design.targets_per_picture} "
            "a picture. So this wave is not wholly independent of them."
        )
    return targets


def _too_few(design: Task, queues: list[list[Candidate]], used: Counter[int], possible: int) -> Message:
    limit, wanted = design.targets_per_picture, design.targets
    said = Message(
        TARGETS,
        f" asks for {wanted:,} from each split, and {possible:,} can be drawn at {limit} a picture. "
        "Pictures of practice and checks are never used.",
    )
    fullest = max((used + Counter(each.picture for each in chain(*queues))).values(), default=0)
    most = possible
    for higher in range(limit + 1, fullest + 1):
        if (most := len(list(rounds_of(queues, higher, used.elements())))) >= wanted:
            return Message(said, " Set ", PER_PICTURE, f" to {higher} to draw them all.")
    return Message(said, " A higher ", PER_PICTURE, f" allows {most:,}.") if most > possible else said
