"""How carefully each worker worked."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from statistics import fmean, median
from typing import Any

from django.db.models import Q

from evalsite.studies.attempts import Attempt, attempts_in
from evalsite.studies.exclusions import exclusions_of
from evalsite.studies.models import Stimulus, Study, Trial, pseudonym
from evalsite.studies.tasks import task_of

MEASURES = ("checks_passed", "checks", "seconds", "server_seconds", "straight_lining", "agreement")
COLUMNS = ("worker", "stimuli", *MEASURES, "unconfirmed", "excluded")


def quality_of(study: Study, numbers: Collection[int] | None = None) -> list[dict[str, Any]]:
    """A row of `COLUMNS` for each worker, or these, practice aside. What cannot be measured is None."""
    task, reasons = task_of(study.design), exclusions_of(study)
    workers = study.workers.order_by("number")
    trials = Trial.objects.filter(worker__study=study)
    if numbers is not None:
        workers = workers.filter(number__in=numbers)
        theirs = Trial.objects.filter(worker__in=workers)
        shared = theirs.exclude(stimulus__role=Stimulus.Role.CHECK).values("stimulus")
        trials = Trial.objects.filter(Q(worker__in=workers) | Q(stimulus__in=shared))
    attempts = list(attempts_in(trials.exclude(stimulus__role=Stimulus.Role.PRACTICE)))
    pool = Stimulus.objects.filter(target__study=study, role=Stimulus.Role.CHECK)
    checks = pool.select_related("target").in_bulk()
    trusted = set(study.workers.filter(excluded=False, unconfirmed=False).values_list("pk", flat=True))
    by_worker: dict[int, list[Attempt]] = defaultdict(list)
    peers: dict[int, list[Attempt]] = defaultdict(list)
    for each in attempts:
        by_worker[each.worker].append(each)
        if each.worker in trusted and each.stimulus not in checks:
            peers[each.stimulus].append(each)

    rows = []
    for worker in workers:
        name, own = pseudonym(worker.number, study.simulated), by_worker[worker.pk]
        met = [each for each in own if each.stimulus in checks]
        marks = [mark for each in met for mark in task.marks(checks[each.stimulus], each.answers)]
        pairs = [(a, b) for a in own for b in peers[a.stimulus] if b is not a]
        rows.append(
            {
                "worker": name,
                "stimuli": len(own) - len(met),
                "checks_passed": sum(marks),
                "checks": len(marks),
                "seconds": _summed_up(median, (each.seconds for each in own)),
                "server_seconds": _summed_up(median, (each.server_seconds for each in own)),
                "straight_lining": _summed_up(fmean, (task.is_straight(each.answers) for each in own)),
                "agreement": _summed_up(fmean, (task.agreement(a.answers, b.answers) for a, b in pairs)),
                "unconfirmed": worker.unconfirmed,
                "excluded": reasons.get(name),
            }
        )
    return rows


def _summed_up(how: Callable[[list[float]], float], values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(how(known), 2) if known else None
