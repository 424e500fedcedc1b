"""A worker taking back their consent."""

import secrets

from django.utils import timezone

from evalsite.caches import forget_answers
from evalsite.studies import leasing
from evalsite.studies.lifecycle import changing
from evalsite.studies.models import Answer, Assignment, Slot, Study, Trial, Worker


def withdraw(worker: Worker, *, erase: bool = False) -> None:
    """End their part, and cut the tie to their browser. `erase` deletes their answers and reopens the slots.

    Assignments stay, with their codes and times, since the worker may be owed for them.
    """
    with changing(worker.study.name) as study:
        leasing.lapse(study, worker.assignments.all())
        unfinished = worker.assignments.filter(finished_at=None)
        unfinished.update(state=Assignment.State.STOPPED, finished_at=timezone.now())
        worker.key, worker.erased = secrets.token_hex(32), erase
        worker.save(update_fields=["key", "erased"])
        if erase:
            _erase(study, worker)
            forget_answers()


def _erase(study: Study, worker: Worker) -> None:
    stimuli = list(worker.trials.values_list("stimulus", flat=True))
    Slot.objects.filter(trial__worker=worker).update(trial=None)
    Answer.objects.filter(trial__worker=worker).delete()
    worker.trials.all().delete()
    if study.state != Study.State.CLOSED:
        leasing.seat_late_answers(Trial.objects.filter(stimulus__in=stimuli))
