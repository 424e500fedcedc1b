"""Deciding whose answers count. The answers themselves are never touched."""

from django.utils import timezone

from evalsite.audit.log import record
from evalsite.crowd.names import pseudonym
from evalsite.errors import InputError
from evalsite.studies import leases
from evalsite.studies.lifecycle import changing
from evalsite.studies.models import Exclusion, Study, Worker


def exclude_worker(study_name: str, name: str, reason: str) -> int:
    """Stop counting a worker's answers and reopen their slots. Returns how many judgments they had made."""
    if not reason.strip():
        raise InputError("An exclusion needs a reason.")
    with changing(study_name) as study:
        worker = _find_worker(study, name)
        if worker.erased:
            raise InputError(f"{name} withdrew and had their answers erased, so there is nothing to exclude.")
        if worker.excluded:
            raise InputError(f"{name} is excluded already. To give another reason, reinstate them first.")
        record(study_name, f"Excluded {name}: {reason.strip()}")
        return leases.exclude(worker, reason.strip())


def reinstate_worker(study_name: str, name: str) -> int:
    """Revoke an exclusion. Returns how many answers count again: those whose slots are still free."""
    with changing(study_name) as study:
        worker = _find_worker(study, name)
        if not worker.excluded:
            raise InputError(f"{name} is not excluded.")
        record(study_name, f"Reinstated {name}.")
        worker.exclusions.filter(revoked_at=None).update(revoked_at=timezone.now())
        worker.excluded = False
        worker.save(update_fields=["excluded"])
        return leases.seat_late_answers(worker.trials.all())


def exclusions_of(study: Study) -> dict[str, str]:
    """The reason for each exclusion in force, by worker."""
    rows = Exclusion.objects.filter(worker__study=study, revoked_at=None).order_by("worker__number")
    return {
        pseudonym(n, study.simulated): reason for n, reason in rows.values_list("worker__number", "reason")
    }


def _find_worker(study: Study, name: str) -> Worker:
    digits = "".join(filter(str.isdecimal, name))[:9]
    for worker in study.workers.filter(number=int(digits or 0)):
        if pseudonym(worker.number, study.simulated) == name:
            return worker
    raise InputError(f"There is no worker {name!r} in {study.name!r}. `study workers` lists them.")
