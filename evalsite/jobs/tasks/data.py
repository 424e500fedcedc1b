"""The jobs that import, download and export data. Each returns what stores its result: see `runner.Work`."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from analysis.messages import Message, on_page
from evalsite.corpus import coco_download, messages
from evalsite.corpus.archives import unpack
from evalsite.corpus.datasets import Source, prepare_import
from evalsite.corpus.export import stored_records
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.hub import on_disk
from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import import_rows, read_files
from evalsite.corpus.pictures import folders_under, usual_folders
from evalsite.corpus.readers.predictions import OutputOptions
from evalsite.corpus.records import ReadOptions
from evalsite.corpus.store import stored_files
from evalsite.corpus.uploaded import dataset_in, picture_folders, without_folders
from evalsite.corpus.writers.unc import safe_name, unc_contents
from evalsite.errors import InputError
from evalsite.jobs import transfers
from evalsite.jobs.models import Job
from generators.observer import Observer


def import_dataset(job: Job, observer: Observer) -> Callable[[], str]:
    asked, name = job.arguments, job.arguments["name"]
    unpacked = transfers.place(asked.get("upload", "")) / "unpacked"
    roots = data, pictures = unpacked / "data_files", unpacked / "pictures"
    with _files_named(roots):
        if "upload" in asked:
            _unpack(unpacked.parent, unpacked, observer)
        options = ReadOptions(*(asked.get(option) or None for option in ReadOptions._fields))
        part = options.part
        path, part = (on_disk(asked["folder"]), part) if asked["folder"] else dataset_in(data, name, part)
        if given := asked["pictures_folder"]:
            folders = folders_under(Path(given))
        elif given := ", ".join(sorted(each.name for each in pictures.glob("*"))[:3]):
            folders = picture_folders(pictures)
        else:
            folders = usual_folders(path) + ([] if asked["folder"] else picture_folders(data))
        store = prepare_import(
            Source(name, path, options._replace(part=part), folders, given),
            lambda stage: observer.progress(without_folders(stage, roots), 0, 0),
            partial(observer.progress, "Copying pictures"),
        )

    def finish() -> str:
        with _files_named(roots):
            result = store()
        warnings = messages.dataset_warnings(result)
        for warning in messages.dataset_warnings(result, everything=True):
            if warning not in warnings:
                observer.log(on_page(without_folders(warning, roots)))
        return _outcome(messages.dataset_summary(result), warnings, roots)

    return finish


def import_outputs(job: Job, observer: Observer) -> Callable[[], str]:
    asked = job.arguments
    dataset, system = Dataset.objects.get(pk=asked["dataset"]), asked["system"]
    folder = transfers.place(asked["upload"]) / "file"
    options = OutputOptions(*(asked.get(field) or None for field in OutputOptions._fields))
    observer.progress(f"Reading {', '.join(asked['files'])}", 0, 0)
    with _files_named([folder]):
        files = read_files([folder / name for name in asked["files"]], options)

    def finish() -> str:
        with _files_named([folder]):
            result = import_rows(dataset, system, files, asked["replace"], asked["decoder"] or None)
        summary = messages.outputs_summary(result, dataset.name, system)
        return _outcome(summary, messages.outputs_warnings(result, dataset.name), [])

    return finish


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


def _unpack(upload: Path, unpacked: Path, observer: Observer) -> None:
    """A zip becomes a folder of the same name, so that a path in a message is one that the user knows."""
    shutil.rmtree(unpacked, ignore_errors=True)
    for field in ("data_files", "pictures"):
        (unpacked / field).mkdir(parents=True)
        for file in sorted((upload / field).glob("*")):
            if file.suffix.lower() == ".zip":
                progress = partial(observer.progress, f"Unpacking {file.name}")
                unpack(file, unpacked / field / file.name, transfers.room(), progress)
            else:
                shutil.copyfile(file, unpacked / field / file.name)


@contextmanager
def _files_named(roots: Sequence[Path]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(without_folders(error, roots)) from error


def _outcome(summary: str, warnings: Sequence[str], roots: Sequence[Path]) -> str:
    return without_folders(Message("\n\nWarning: ").join([summary, *warnings]), roots)
