"""A worker taking back their consent."""

import secrets

from django.utils import timezone

from evalsite.crowd.names import pseudonym
from evalsite.crowd.subjects import changing
from evalsite.crowd.withdrawal import log_withdrawal
from evalsite.storage.caches import forget_answers
from evalsite.studies import leases
from evalsite.studies.models import Answer, Assignment, Slot, Study, Trial, Worker


def withdraw(worker: Worker, erase: bool = False) -> None:
    """End their part, and cut the tie to their browser. `erase` deletes their answers and reopens the slots.

    Assignments stay, with their codes and times, since the worker may be owed for them.
    """
    with changing(worker.study) as study:
        # First, since a lapse applies the exclusion rules, and those must not read answers that are to go.
        worker.key, worker.withdrew, worker.erased = secrets.token_hex(32), True, erase
        worker.save(update_fields=["key", "withdrew", "erased"])
        leases.lapse(study, worker.assignments.all())
        unfinished = worker.assignments.filter(finished_at=None)
        unfinished.update(state=Assignment.State.WITHDRAWN, finished_at=timezone.now())
        if erase:
            _erase(study, worker)
            forget_answers()
        log_withdrawal(study.name, pseudonym(worker.number, study.simulated), erase=erase)


def _erase(study: Study, worker: Worker) -> None:
    stimuli = list(worker.trials.values_list("stimulus", flat=True))
    Slot.objects.filter(trial__worker=worker).update(trial=None)
    Answer.objects.filter(trial__worker=worker).delete()
    worker.trials.all().delete()
    worker.exclusions.all().delete()
    worker.excluded = worker.unconfirmed = False
    worker.save(update_fields=["excluded", "unconfirmed"])
    if study.state != Study.State.CLOSED:
        leases.pass_on(Trial.objects.filter(stimulus__in=stimuli))
