"""The job that opens an uploaded export as a study."""

from collections.abc import Callable

from evalsite.jobs.models import Job
from evalsite.jobs.tasks.open_draft import OPENED
from evalsite.jobs.uploaded_files import UploadedFiles
from evalsite.studies.replication.opening import prepare_opening
from generators.observer import Observer


def replicate(job: Job, observer: Observer) -> Callable[[], str]:
    files = UploadedFiles(job, observer)
    with files.errors_shortened():
        replica = files.replica()
        open_study = prepare_opening(replica, files.report)

    def finish() -> str:
        open_study()
        return " ".join([*replica.notes, OPENED])

    return finish
