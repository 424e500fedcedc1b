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


def _leased() -> Q:
    return Q(trial__finished_at=None, trial__assignment__expires_at__gte=timezone.now())


def _in_play() -> Q:
    """Leave out the retired slots that nobody has filled or is working on."""
    return Q(retired=False) | Q(trial__finished_at__isnull=False) | _leased()


def progress_of(study: Study) -> Progress:
    unfilled, doubted = Q(trial__finished_at=None), Q(trial__worker__unconfirmed=True)
    unfinished = races.unfinished("trial__assignment")
    # A stimulus is fully judged without its repeat.
    lacking = (unfilled | doubted) & Q(number__lte=study.design["judgments"])
    counts = study.slots.aggregate(
        slots=Count("id", filter=_in_play()),
        answered=Count("trial__finished_at"),
        unconfirmed=Count("id", filter=~unfilled & doubted),
        provisional=Count("id", filter=~unfilled & ~doubted & unfinished),
        leased=Count("id", filter=_leased()),
        drawn=Count("stimulus", distinct=True),
        lacking=Count("stimulus", distinct=True, filter=lacking),
        awaited=Count("stimulus", distinct=True, filter=lacking & _in_play()),
    )
    counts["filled"] = counts.pop("answered") - counts["unconfirmed"]
    counts["fully_judged"] = counts.pop("drawn") - counts.pop("lacking")
    counts["stimuli"] = counts["fully_judged"] + counts.pop("awaited")
    counts |= study.workers.aggregate(workers=Count("id"), excluded=Count("id", filter=Q(excluded=True)))
    return Progress(**counts)


def tallies_of(studies: Collection[Study]) -> dict[int, dict[str, int]]:
    """`slots`, `filled` and `workers` by primary key, in two queries for any number of studies."""
    tallies = {study.pk: {"slots": 0, "filled": 0, "workers": 0} for study in studies}
    slots = Slot.objects.filter(study__in=studies).values_list("study")
    counting = Count("trial__finished_at", filter=Q(trial__worker__unconfirmed=False))
    for key, total, filled in slots.annotate(total=Count("id", filter=_in_play()), filled=counting):
        tallies[key] |= {"slots": total, "filled": filled}
    for key, workers in Worker.objects.filter(study__in=studies).values_list("study").annotate(Count("id")):
        tallies[key]["workers"] = workers
    return tallies


def time_left(study: Study, progress: Progress) -> timedelta | None:
    recent = study.slots.filter(trial__finished_at__gt=timezone.now() - RECENT)
    moments = recent.values_list("trial__finished_at", flat=True)
    return time_for(progress.slots - progress.filled - progress.unconfirmed, list(filter(None, moments)))
