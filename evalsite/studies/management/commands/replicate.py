from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.archives import as_folder
from evalsite.corpus.pictures import folders_under
from evalsite.corpus.readers.files import read_bytes
from evalsite.errors import InputError
from evalsite.studies.replication.opening import checked_replica, prepare_opening
from evalsite.studies.replication.package import read_package


class Command(commands.Command):
    help = "Open the same study as an export's, with its stimuli, checks, wording and rules, for a new crowd."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("export", metavar="EXPORT", type=Path, help="the export's folder or zip")
        parser.add_argument(
            "--images", metavar="DIR", type=Path, help="the pictures, unless this home holds the same files"
        )
        parser.add_argument("--name", help="what to call the study (default: the original's name)")
        parser.add_argument("--consent", metavar="FILE", type=Path, help="your own consent text, in UTF-8")

    def handle(self, *, export: Path, images: Path | None, name: str | None, **options: Any) -> str:
        consent = _text_in(options["consent"]) if options["consent"] else None
        with as_folder(export) as folder:
            package = read_package(folder)
        replica = checked_replica(package, folders_under(images) if images else [], name, consent)
        study = prepare_opening(replica)()
        return "\n".join(
            [
                *replica.notes,
                *(f"Warning: {each}" for each in replica.advice),
                f"Its targets and texts are stored as the dataset {study.dataset.name!r}.",
                f"The study {study.name!r} is open, and needs {replica.judgments:,} judgments.",
                "While `serve` is running, workers join at:",
                study.join_link,
            ]
        )


def _text_in(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from error
