"""An upload's files and answers as the readers take them, for its preview and its import alike.

Jobs that earlier releases queued lack the newer arguments, so those are read with a default.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from analysis.messages import Message
from evalsite.corpus.archives import unpack
from evalsite.corpus.datasets import Source
from evalsite.corpus.hub import on_disk
from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import read_files
from evalsite.corpus.pictures import folders_under, usual_folders
from evalsite.corpus.readers.predictions import OutputOptions, Predictions
from evalsite.corpus.readers.scores import ScoreOptions
from evalsite.corpus.records import ReadOptions
from evalsite.corpus.score_imports import ScoresImport, read_import
from evalsite.corpus.uploaded import dataset_in, picture_folders, without_folders
from evalsite.errors import InputError
from evalsite.jobs import transfers
from evalsite.jobs.models import Job
from evalsite.judgments.records import Options
from evalsite.studies.replication.opening import Replica, checked_replica
from evalsite.studies.replication.package import read_package
from generators.observer import Observer


class UploadedFiles:
    def __init__(self, job: Job, observer: Observer) -> None:
        self.asked, self.observer = job.arguments, observer
        self.folder = transfers.place(self.asked.get("upload", ""))
        self.unpacked = self.folder / "unpacked"
        if not self.folder.exists():
            raise InputError("The uploaded files are no longer on the server. Upload them again.")

    def dataset_source(self) -> Source:
        """Unpack the upload, and find the dataset and its pictures."""
        asked, data, pictures = self.asked, self.unpacked / "data_files", self.unpacked / "pictures"
        if "upload" in asked:
            self._unpack()
        options = ReadOptions(*(asked.get(option) or None for option in ReadOptions._fields))
        name, part = asked["name"], options.part
        path, part = (on_disk(asked["folder"]), part) if asked["folder"] else dataset_in(data, name, part)
        if given := asked["pictures_folder"]:
            folders = folders_under(Path(given))
        elif given := ", ".join(sorted(each.name for each in pictures.glob("*"))[:3]):
            folders = picture_folders(pictures)
        else:
            folders = usual_folders(path) + ([] if asked["folder"] else picture_folders(data))
        return Source(name, path, options._replace(part=part), folders, given, asked.get("replace", False))

    def outputs(self) -> tuple[Dataset, list[Predictions]]:
        """Read the files of outputs, and give them with the dataset that they were uploaded to."""
        asked, dataset = self.asked, self._dataset("outputs")
        options = OutputOptions(*(asked.get(field) or None for field in OutputOptions._fields))
        self.report(f"Reading {', '.join(asked['files'])}")
        return dataset, read_files([self.folder / "file" / name for name in asked["files"]], options)

    def scores(self) -> ScoresImport:
        asked, name = self.asked, self.asked["sent"]["file"][0]
        options = ScoreOptions(*(asked[field] or None for field in ScoreOptions._fields))
        self.report(f"Reading {name}")
        return read_import(self._dataset("scores"), asked["system"], self.folder / "file" / name, options)

    def _dataset(self, uploaded: str) -> Dataset:
        dataset = Dataset.objects.filter(pk=self.asked["dataset"]).first()
        if dataset is None or self.asked.get("fingerprint", dataset.fingerprint) != dataset.fingerprint:
            raise InputError(
                f"Their dataset has been deleted or replaced since these {uploaded} were uploaded."
            )
        return dataset

    def judgments(self) -> tuple[Path, Options]:
        paths = {
            field: self.folder / field / name for field, names in self.asked["sent"].items() for name in names
        }
        self.report(f"Reading {(path := paths.pop('file'))}")
        return path, Options(**self.asked["options"] | paths)

    def replica(self) -> Replica:
        """Unpack an export, and check it and its pictures."""
        self._unpack()
        asked, given = self.asked, self.asked["pictures_folder"]
        folders = folders_under(Path(given)) if given else picture_folders(self.unpacked / "pictures")
        self.report("Checking the pictures")
        package = read_package(self.unpacked / "data_files" / asked["sent"]["data_files"][0])
        return checked_replica(package, folders, asked["name"], asked["consent"] or None)

    def report(self, stage: str) -> None:
        self.observer.progress(self.shortened(stage), 0, 0)

    def shortened(self, text: str | Exception) -> Message:
        """Name the files in a message as the user knows them."""
        folders = [self.unpacked / "data_files", self.unpacked / "pictures"]
        return without_folders(text, [*folders, self.folder / "file", self.folder / "true_boxes_file"])

    @contextmanager
    def errors_shortened(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(self.shortened(error), field=error.field) from error

    def _unpack(self) -> None:
        """Make each zip a folder of the same name, so that a path in a message is one that the user knows."""
        shutil.rmtree(self.unpacked, ignore_errors=True)
        for field in ("data_files", "pictures"):
            (self.unpacked / field).mkdir(parents=True)
            for file in sorted((self.folder / field).glob("*")):
                if file.suffix.lower() == ".zip":
                    progress = partial(self.observer.progress, f"Unpacking {file.name}")
                    unpack(file, self.unpacked / field / file.name, transfers.room(), progress)
                else:
                    shutil.copyfile(file, self.unpacked / field / file.name)
