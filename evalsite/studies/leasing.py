"""Handing slots out and taking them back. Callers hold the study's lock."""

import secrets
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from evalsite.studies.models import Assignment, Slot, Study, Trial, Worker
from evalsite.studies.tasks.base import Task

# No 0/O or 1/I/L: people retype these.
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(10))


def lease_end(task: Task) -> datetime:
    return timezone.now() + timedelta(minutes=task.lease_minutes)


def start_assignment(worker: Worker, task: Task, number: int) -> Assignment:
    """A new assignment with up to a batch of slots; none, if none is free for this worker."""
    assignment = Assignment.objects.create(
        worker=worker, number=number, code=new_code(), expires_at=lease_end(task)
    )
    _take_back_expired(worker.study)
    _top_up(assignment, task, task.batch)
    return assignment


def lapse(study: Study, assignments: QuerySet[Assignment]) -> None:
    """Free the unfilled slots. A trial that was shown stays, since its answer may yet arrive."""
    at_work = assignments.filter(worker__study=study, state=Assignment.State.WORKING)
    if working := list(at_work.values_list("id", flat=True)):
        unfinished = Trial.objects.filter(assignment__in=working, finished_at=None)
        Slot.objects.filter(trial__in=unfinished).update(trial=None)
        seat_late_answers(Trial.objects.filter(stimulus__in=unfinished.values("stimulus")))
        unfinished.filter(shown_at=None).delete()
        Assignment.objects.filter(id__in=working).update(state=Assignment.State.LAPSED)


def seat_late_answers(trials: QuerySet[Trial]) -> int:
    """Make judgments of finished trials that lack a slot, oldest first, wherever one is free."""
    late = trials.filter(slot=None, worker__excluded=False).exclude(finished_at=None)
    return sum(_seat(trial) for trial in late.order_by("finished_at"))


def _seat(trial: Trial) -> bool:
    slot = Slot.objects.filter(stimulus=trial.stimulus_id, trial=None).first()
    if slot:
        slot.trial = trial
        slot.save()
    return slot is not None


def revive(assignment: Assignment, task: Task) -> None:
    """Give a returning worker as much of their assignment as is still free."""
    _take_back_expired(assignment.worker.study)
    for trial in assignment.trials.filter(finished_at=None):
        # Without a slot the trial can still be finished. It then waits for one to come free.
        _seat(trial)
    assignment.state = Assignment.State.WORKING
    _top_up(assignment, task, assignment.size)


def slots_open_to(worker: Worker) -> QuerySet[Slot]:
    met = worker.trials.values("picture")
    return worker.study.slots.filter(trial=None).exclude(stimulus__target__picture__in=met)


def _take_back_expired(study: Study) -> None:
    lapse(study, Assignment.objects.filter(expires_at__lt=timezone.now()))


def _top_up(assignment: Assignment, task: Task, size: int) -> None:
    # SciPy takes a third of a second to load, which commands that deal nothing should not pay.
    from evalsite.studies.dealing import LOOKAHEAD, FreeSlot, deal

    had = list(assignment.worker.trials.values_list("assignment", "stimulus__systems"))
    kept = sum(each == assignment.pk for each, _ in had)
    slots_per_picture = task.judgments * len(task.systems) * task.targets_per_picture
    window = LOOKAHEAD * task.batch * task.assignments_per_worker * slots_per_picture
    columns = ("id", "stimulus", "stimulus__target__picture", "stimulus__systems")
    rows = slots_open_to(assignment.worker).order_by("id").values_list(*columns)[:window]
    free = [FreeSlot(slot, stimulus, picture, tuple(systems)) for slot, stimulus, picture, systems in rows]
    hand = deal(
        free, size - kept, [tuple(systems) for _, systems in had], spread=task.assignments_per_worker > 1
    )
    secrets.SystemRandom().shuffle(hand)
    trials = Trial.objects.bulk_create(
        Trial(
            assignment=assignment,
            worker=assignment.worker,
            stimulus_id=slot.stimulus,
            picture_id=slot.picture,
            key=secrets.token_hex(16),
            position=position,
        )
        for position, slot in enumerate(hand, start=kept + 1)
    )
    leased = [Slot(id=slot.id, trial=trial) for slot, trial in zip(hand, trials, strict=True)]
    Slot.objects.bulk_update(leased, ["trial"])
    assignment.size = kept + len(hand)
    assignment.save()
