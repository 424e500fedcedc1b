"""Deciding the looks that are due, and stopping the study when one says so.

Nothing watches for a look. Whatever may have completed a part, or is about to show or recruit for the study,
calls `decide_due`. The decision is computed without the study's lock, and stored under it only if its
judgments are still the same, so a crash or a second process can neither lose nor double it.
"""

import logging
import threading
from collections import defaultdict
from typing import TYPE_CHECKING

from django.utils import timezone

from evalsite.audit.log import acting_as, record
from evalsite.crowd.signals import look_due, state_changed
from evalsite.crowd.subjects import changing
from evalsite.storage.database import is_writing
from evalsite.studies import leases, parts
from evalsite.studies.models import Assignment, Look, Study

if TYPE_CHECKING:
    from analysis.studies.looks import Decision

ACTOR = "the study's looks"
FAILED = "A look is due but could not be decided, and is tried again. The server's log says why."
OUTCOMES = {"continue": "go on", "difference": "a difference", "futility": "cannot tell"}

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


def _due(study: Study) -> int | None:
    look = parts.next_look(study)
    if not (look and parts.is_dealt(study, look)):
        return None
    expired = Assignment.objects.filter(state=Assignment.State.WORKING, expires_at__lt=timezone.now())
    if expired.filter(worker__study=study).exists():
        with changing(study) as locked:
            leases.settle(locked)
    return None if parts.judgments_for(study, look) is None else look


def _decide(study: Study, look: int) -> None:
    [(_, found)] = look_due.send(Study, study=study, look=look)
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
    if decision.outcome != Look.Outcome.CONTINUE and look < looks:
        parts.slots_through(study, looks).update(retired=True)
        if study.waves.exists():
            said += " Ended its first wave."
        elif study.state != Study.State.CLOSED:
            study.state, said = Study.State.STOPPED, f"{said} Stopped it."
            study.save(update_fields=["state"])
    record(study.name, said)
