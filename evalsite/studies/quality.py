"""How carefully each worker worked."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import combinations, groupby
from operator import attrgetter
from statistics import fmean, median
from typing import Any

from django.db.models import Q

from evalsite.crowd.names import pseudonym
from evalsite.studies.attempts import attempts_in
from evalsite.studies.masks import JudgedByMask, ShapesOfStimuli
from evalsite.studies.models import Answer, Stimulus, Study, Trial
from evalsite.studies.roster import Roster, roster_of
from evalsite.studies.tasks import task_of

MEASURES = ("checks_passed", "checks", "seconds", "server_seconds", "straight_lining", "agreement")
COLUMNS = ("worker", "stimuli", *MEASURES, "unconfirmed", "excluded", "withdrew", "erased")


def quality_of(
    study: Study, numbers: Collection[int] | None = None, *, roster: Roster | None = None
) -> list[dict[str, Any]]:
    """A row of `COLUMNS` for each worker, or these, practice aside. What cannot be measured is None.

    It is as of the `roster`, or else as of now.
    """
    task, (members, reasons, last_answer) = task_of(study.design), roster or roster_of(study)
    trusted = {each.pk for each in members if not (each.excluded or each.unconfirmed)}
    trials = Trial.objects.filter(worker__study=study)
    if numbers is not None:
        members = [each for each in members if each.number in numbers]
        workers = [each.pk for each in members]
        theirs = Trial.objects.filter(worker__in=workers)
        shared = theirs.exclude(stimulus__role=Stimulus.Role.CHECK).values("stimulus")
        trials = Trial.objects.filter(Q(worker__in=workers) | Q(stimulus__in=shared))
    trials = trials.exclude(stimulus__role=Stimulus.Role.PRACTICE)
    if last_answer is not None:
        trials = trials.exclude(pk__in=Answer.objects.filter(pk__gt=last_answer).values("trial"))
    pool = Stimulus.objects.filter(target__study=study, role=Stimulus.Role.CHECK)
    checks = pool.select_related("target").in_bulk()
    shapes = ShapesOfStimuli(trials if isinstance(task, JudgedByMask) else trials.none())
    found: dict[int, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    # Only one stimulus's answers are held at a time.
    for stimulus, group in groupby(attempts_in(trials), attrgetter("stimulus")):
        attempts = list(group)
        for each in attempts:
            own = found[each.worker]
            own["seconds"].append(each.seconds)
            own["server_seconds"].append(each.server_seconds)
            own["straight"].append(task.is_straight(each.answers))
            own["judged"].append(stimulus not in checks)
            if stimulus in checks:
                own["marks"] += task.marks(checks[stimulus], each.answers)
        if isinstance(task, JudgedByMask):
            attempts = [
                a._replace(answers=dict(task.resolved(shapes[stimulus], a.answers))) for a in attempts
            ]
        for a, b in combinations([] if stimulus in checks else attempts, 2):
            alike = task.agreement(a.answers, b.answers)
            for one, peer in ((a, b), (b, a)):
                if peer.worker in trusted:
                    found[one.worker]["agreement"].append(alike)

    rows = []
    for worker in members:
        name, own = pseudonym(worker.number, study.simulated), found[worker.pk]
        rows.append(
            {
                "worker": name,
                "stimuli": sum(own["judged"]),
                "checks_passed": sum(own["marks"]),
                "checks": len(own["marks"]),
                "seconds": _summed_up(median, own["seconds"]),
                "server_seconds": _summed_up(median, own["server_seconds"]),
                "straight_lining": _summed_up(fmean, own["straight"]),
                "agreement": _summed_up(fmean, own["agreement"]),
                "unconfirmed": worker.unconfirmed,
                "excluded": reasons.get(name),
                "withdrew": worker.withdrew,
                "erased": worker.erased,
            }
            | dict.fromkeys(("stimuli", *MEASURES) if worker.erased else ())
        )
    return rows


def _summed_up(how: Callable[[list[float]], float], values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(how(known), 2) if known else None
