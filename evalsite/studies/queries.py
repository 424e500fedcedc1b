"""The reads that every answer needs, each by an index, so that none costs more in a larger study."""

from django.db import connection

from evalsite.crowd import tokens
from evalsite.storage import rows
from evalsite.studies.models import Assignment, Stimulus, Study, StudyTarget, Trial, Worker

_LOCK = (
    "SELECT 1 FROM studies_study WHERE id = (SELECT study_id FROM studies_worker WHERE key = %s) FOR UPDATE"
)
_LATEST_ASSIGNMENT = """
    FROM studies_worker
    JOIN studies_study ON studies_study.id = studies_worker.study_id
    JOIN studies_assignment ON studies_assignment.worker_id = studies_worker.id
    WHERE studies_worker.key = %s ORDER BY studies_assignment.number DESC LIMIT 1"""
_TRIALS = """
    FROM studies_trial
    JOIN studies_stimulus ON studies_stimulus.id = studies_trial.stimulus_id
    JOIN studies_studytarget ON studies_studytarget.id = studies_stimulus.target_id"""
_SHOWN = f"{_TRIALS} WHERE studies_trial.key = %s AND worker_id = %s AND shown_at IS NOT NULL"
_UPCOMING = f"""{_TRIALS}
    WHERE assignment_id = %s AND finished_at IS NULL AND NOT erased ORDER BY position LIMIT 2"""


def locked_assignment(identity: str) -> Assignment:
    """A worker's latest, with the study locked until the transaction ends."""
    if connection.features.has_select_for_update:
        # A statement of its own: one that waits for a lock sees other tables as they were before the wait.
        with connection.cursor() as cursor:
            cursor.execute(_LOCK, [identity])
    kinds, unused = (Assignment, Worker, Study), ("design", "notes", "origins", "boundaries")
    for assignment, worker, study in rows.select(kinds, _LATEST_ASSIGNMENT, [identity], unused):
        assignment.worker, worker.study = worker, study
        return assignment  # type: ignore[no-any-return]
    raise tokens.unknown()


def shown_trial(worker: Worker, key: str) -> Trial | None:
    return next(iter(_trials(_SHOWN, key, worker.pk)), None)


def upcoming_trials(assignment: Assignment) -> list[Trial]:
    """The first two that are unfinished. One whose text was erased midway is passed over, and stays so."""
    return _trials(_UPCOMING, assignment.pk)


def picture_file(key: str) -> str | None:
    """The copy that the trial with this key shows."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT file {_TRIALS} WHERE studies_trial.key = %s", [key])
        return next((str(file) for (file,) in cursor.fetchall()), None)


def _trials(rest: str, *values: object) -> list[Trial]:
    found = rows.select((Trial, Stimulus, StudyTarget), rest, values, ("others", "masks", "systems"))
    for trial, stimulus, target in found:
        trial.stimulus, stimulus.target = stimulus, target
    return [trial for trial, _, _ in found]
