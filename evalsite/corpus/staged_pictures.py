"""Pictures that come out of a download or a table, and wait on disk for the same checks as any other."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from evalsite.corpus.pictures import Problem, copy_pictures
from evalsite.corpus.records import PictureRecord
from evalsite.errors import InputError


@contextmanager
def holding_folder() -> Iterator[Path]:
    # The system's temporary folder may be small, or held in memory.
    incoming = Path(settings.MEDIA_ROOT) / "incoming"
    try:
        incoming.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=incoming) as folder:
            yield Path(folder)
    except OSError as error:
        raise InputError(f"The pictures could not be written into REFSTUDY_HOME: {error}.") from error


def keep_arrived(picture: PictureRecord, file: Path) -> str | Problem:
    """Moves the file into storage and returns its name there, if it is whole and of the annotated size."""
    files, problems = copy_pictures([picture._replace(file_name=file.name)], [file.parent], lambda *_: None)
    file.unlink()
    return files.get(picture.id) or Problem(picture.file_name, problems[0].cause)
