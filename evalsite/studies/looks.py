"""Deciding the looks that are due, and stopping the study when one says so.

Nothing watches for a look. Whatever may have completed a part, or is about to show or recruit for the study,
calls `decide_due`, or `decide_soon` if a worker is waiting. The decision is computed without the study's
lock, and stored under it only if its judgments are still the same, so a crash or a second process can neither
lose nor double it.
"""

import logging
import threading
from collections import defaultdict
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from evalsite.audit.log import acting_as, record
from evalsite.crowd.signals import look_due, state_changed
from evalsite.crowd.subjects import changing
from evalsite.storage.database import is_writing
from evalsite.studies import leases, parts
from evalsite.studies.frozen import frozen
from evalsite.studies.models import Assignment, Study

if TYPE_CHECKING:
    from analysis.studies.looks import Decision

ACTOR = "the study's looks"
FAILED = "A look is due but could not be decided, and is tried again. The server's log says why."
OUTCOMES = {"continue": "go on", "difference": "a difference", "futility": "cannot tell"}

IDLE = timedelta(minutes=5)
"""How long a silent worker may hold up a look that could stop the study."""

_deciding = defaultdict[int, threading.Lock](threading.Lock)
"""By study. It only spares this process's threads the same work."""


def decide_due(study: Study) -> str | None:
    """Decide every look that is due, in order. It never raises, and returns the problem if there was one.

    Inside a write transaction it does nothing, since answers would wait. Call it again after the commit.
    """
    if is_writing():
        return None
    try:
        while (look := _due(study)) and _deciding[study.pk].acquire(blocking=False):
            try:
                with acting_as(ACTOR):
                    _decide(study, look)
            finally:
                _deciding[study.pk].release()
    except Exception:
        logging.getLogger("django.studies").exception("A look of %r could not be decided", study.name)
        return FAILED
    return None


def decide_soon(study: Study) -> None:
    """Decide in a thread of its own, so that neither the statistics nor a crowd service holds a worker up."""
    # A simulation must come out the same each time, and no other thread could see an open transaction.
    if study.simulated or connection.in_atomic_block:
        decide_due(study)
    elif not _deciding[study.pk].locked() and _due(study):
        threading.Thread(target=_decide_apart, args=[study], name="look").start()


def _decide_apart(study: Study) -> None:
    try:
        decide_due(study)
    finally:
        connection.close()


def _due(study: Study) -> int | None:
    look = parts.next_look(study)
    if not (look and parts.is_dealt(study, look)):
        return None
    if _overdue(study, look).exists():
        with changing(study) as locked:
            leases.lapse(locked, _overdue(study, look))
            leases.settle(locked)
    return None if parts.judgments_for(study, look) is None else look


def _overdue(study: Study, look: int) -> QuerySet[Assignment]:
    """Select the leases that have run out, or that would send newcomers past a look by lying idle.

    A crowd service is only asked for one part's workers, so its leases run their time.
    """
    task, is_over = frozen(study).task, Q(expires_at__lt=timezone.now())
    if look < task.looks:
        is_idle = Q(expires_at__lt=leases.lease_end(task) - IDLE) & ~Q(pay=Assignment.Pay.BY_SERVICE)
        is_over |= is_idle & Q(trials__slot__id__lte=parts.ends_of(study)[look - 1])
    return Assignment.objects.filter(is_over, worker__study=study, state=Assignment.State.WORKING).distinct()


def _decide(study: Study, look: int) -> None:
    found: Any = look_due.send(Study, study=study, look=look)[0][1]
    if found is None:
        return
    judgments, decision = found
    with changing(study) as locked:
        if parts.next_look(locked) != look or parts.judgments_for(locked, look) != judgments:
            return
        _store(locked, look, decision)
    study.state = locked.state
    if locked.state == Study.State.STOPPED:
        state_changed.send(Study, subject=locked)


def _store(study: Study, look: int, decision: "Decision") -> None:
    study.looks.create(number=look, **decision._asdict())
    looks = study.design["looks"]
    said = f"Look {look} of {looks}, on {decision.judgments:,} judgments: {OUTCOMES[decision.outcome]}."
    if decision.outcome != "continue" and look < looks:
        parts.slots_through(study, looks).update(retired=True)
        if study.waves.exists():
            said += " Ended its first wave."
        elif study.state != Study.State.CLOSED:
            study.state, said = Study.State.STOPPED, f"{said} Stopped it."
            study.save(update_fields=["state"])
    record(study.name, said)
