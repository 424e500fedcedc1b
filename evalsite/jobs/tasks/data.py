"""The jobs that import, download and export data. Each returns what stores its result: see `runner.Work`."""

from collections.abc import Callable, Sequence
from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from analysis.messages import Message, on_page
from evalsite.corpus import coco_download, messages
from evalsite.corpus.datasets import prepare_import
from evalsite.corpus.export import stored_records
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import import_rows
from evalsite.corpus.score_imports import store_import
from evalsite.corpus.store import stored_files
from evalsite.corpus.writers.unc import safe_name, unc_contents
from evalsite.errors import InputError
from evalsite.jobs import transfers
from evalsite.jobs.models import Job
from evalsite.jobs.uploaded_files import UploadedFiles
from generators.observer import Observer


def import_dataset(job: Job, observer: Observer) -> Callable[[], str]:
    files, copied = UploadedFiles(job, observer), partial(observer.progress, "Copying pictures")
    with files.errors_shortened():
        store = prepare_import(files.dataset_source(), files.report, copied)

    def finish() -> str:
        with files.errors_shortened():
            result = store()
        warnings = messages.dataset_warnings(result)
        for warning in messages.dataset_warnings(result, everything=True):
            if warning not in warnings:
                observer.log(on_page(files.shortened(warning)))
        return _outcome(messages.dataset_summary(result), warnings, files)

    return finish


def import_outputs(job: Job, observer: Observer) -> Callable[[], str]:
    asked, system, files = job.arguments, job.arguments["system"], UploadedFiles(job, observer)
    with files.errors_shortened():
        dataset, read = files.outputs()

    def finish() -> str:
        with files.errors_shortened():
            result = import_rows(dataset, system, read, asked["replace"], asked["decoder"] or None)
        summary = messages.outputs_summary(result, dataset.name, system)
        return _outcome(summary, messages.outputs_warnings(result, dataset.name), files)

    return finish


def import_scores(job: Job, observer: Observer) -> Callable[[], str]:
    files = UploadedFiles(job, observer)
    with files.errors_shortened():
        found = files.scores()
    return lambda: store_import(found, job.arguments["replace"])


def import_judgments(job: Job, observer: Observer) -> Callable[[], str]:
    # Imported here because they load pandas, which no other job of this module needs.
    from evalsite.judgments.messages import summary
    from evalsite.judgments.store import content_for, store_judgments

    name, files = job.arguments["name"], UploadedFiles(job, observer)
    with files.errors_shortened():
        content = content_for(name, *files.judgments())
    return lambda: summary(*store_judgments(name, content, replace=job.arguments["replace"]))


def fetch_pictures(job: Job, observer: Observer) -> Callable[[], str]:
    """Download COCO pictures. Those that were attached stay, even if the job fails or is cancelled."""
    dataset = Dataset.objects.get(pk=job.arguments["dataset"])
    missing = coco_download.lacking(dataset, coco_download.pictures_of(dataset, job.arguments["splits"]))
    progress = partial(observer.progress, "Downloading pictures")
    coco_download.fetch_pictures(missing, coco_download.COCO, progress)
    return lambda: f"Pictures attached to {dataset}: {len(missing):,}."


def export_dataset(job: Job, observer: Observer) -> Callable[[], str]:
    dataset, path = Dataset.objects.get(pk=job.arguments["dataset"]), transfers.export_of(job)
    transfers.sweep()
    observer.progress(f"Reading {dataset}", 0, 0)
    records, files = stored_records(dataset), stored_files(dataset)
    contents = unc_contents(records, files, safe_name(dataset.name))
    try:
        with writing_to(path), ZipFile(path, "w") as zipped:
            for done, (name, content) in enumerate(contents.items()):
                observer.progress("Packing files", done, len(contents))
                if not transfers.room():
                    raise InputError("The server's disk has no room for this export.")
                zipped.writestr(name, content(), ZIP_STORED if done < len(files) else ZIP_DEFLATED, 1)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    held = f"{len(files):,} of its {len(records.pictures):,} pictures"
    return lambda: f"Packed {dataset} with {held}. It can be downloaded for a day."


def _outcome(summary: str, warnings: Sequence[str], files: UploadedFiles) -> str:
    return files.shortened(Message("\n\nWarning: ").join([summary, *warnings]))
