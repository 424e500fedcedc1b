"""How far a study has got."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from evalsite.crowd.pace import RECENT, time_for
from evalsite.studies import races
from evalsite.studies.models import Slot, Study, Worker


@dataclass(frozen=True)
class Progress:
    slots: int
    filled: int
    """With judgments that count, as in the report."""
    unconfirmed: int
    """Filled by workers whom a crowd service has yet to vouch for."""
    provisional: int
    """Among `filled`: by a service's workers who have not finished, and whose work goes if they never do."""
    leased: int
    stimuli: int
    fully_judged: int
    workers: int
    excluded: int

    @property
    def free(self) -> int:
        return self.slots - self.filled - self.unconfirmed - self.leased

    @property
    def is_complete(self) -> bool:
        return self.filled == self.slots and not self.provisional


def progress_of(study: Study) -> Progress:
    unfilled, doubted = Q(trial__finished_at=None), Q(trial__worker__unconfirmed=True)
    unfinished = races.unfinished("trial__assignment")
    counts = study.slots.aggregate(
        slots=Count("id"),
        unfilled=Count("id", filter=unfilled),
        unconfirmed=Count("id", filter=~unfilled & doubted),
        provisional=Count("id", filter=~unfilled & ~doubted & unfinished),
        leased=Count("id", filter=unfilled & Q(trial__assignment__expires_at__gte=timezone.now())),
        stimuli=Count("stimulus", distinct=True),
        waiting=Count("stimulus", distinct=True, filter=unfilled | doubted),
    )
    counts["filled"] = counts["slots"] - counts.pop("unfilled") - counts["unconfirmed"]
    counts["fully_judged"] = counts["stimuli"] - counts.pop("waiting")
    counts |= study.workers.aggregate(workers=Count("id"), excluded=Count("id", filter=Q(excluded=True)))
    return Progress(**counts)


def tallies_of(studies: Collection[Study]) -> dict[int, dict[str, int]]:
    """`slots`, `filled` and `workers` by primary key, in two queries for any number of studies."""
    tallies = {study.pk: {"slots": 0, "filled": 0, "workers": 0} for study in studies}
    slots = Slot.objects.filter(study__in=studies).values_list("study")
    counting = Count("trial__finished_at", filter=Q(trial__worker__unconfirmed=False))
    for key, total, filled in slots.annotate(Count("id"), filled=counting):
        tallies[key] |= {"slots": total, "filled": filled}
    for key, workers in Worker.objects.filter(study__in=studies).values_list("study").annotate(Count("id")):
        tallies[key]["workers"] = workers
    return tallies


def time_left(study: Study, progress: Progress) -> timedelta | None:
    recent = study.slots.filter(trial__finished_at__gt=timezone.now() - RECENT)
    moments = recent.values_list("trial__finished_at", flat=True)
    return time_for(progress.slots - progress.filled - progress.unconfirmed, list(filter(None, moments)))
