"""What the two shapes of parquet share: rows that arrive one at a time, and repeat their picture."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from evalsite.corpus.readers.rows import cause_of
from evalsite.corpus.readers.unc import misplaced
from evalsite.corpus.records import Box, ObjectRecord, PictureRecord
from evalsite.errors import InputError

Row = TypeVar("Row")
Record = TypeVar("Record", PictureRecord, ObjectRecord)


class Shard(NamedTuple):
    path: Path
    split: str | None
    """As the file's name gives it."""
    rows: Callable[[], Iterator[dict[str, Any]]]

    def checked(self, shape: type[Row]) -> Iterator[tuple[str, Row]]:
        """Each row, after the words that name it in a message."""
        validate = TypeAdapter(shape).validator.validate_python
        for number, row in enumerate(self.rows(), 1):
            where = f"{self.path}, row {number}"
            try:
                yield where, validate(row)
            except ValidationError as error:
                raise InputError(f"{where}: {cause_of(error)}.") from error


def keep_once(where: str, kind: str, record: Record, held: dict[str, Record]) -> None:
    if held.setdefault(record.id, record) != record:
        raise InputError(f"{where}: an earlier row describes the {kind} {record.id} differently.")


def require_inside(where: str, box: Box, picture: PictureRecord) -> None:
    if cause := misplaced(box, picture):
        raise InputError(f"{where}: {cause}.")
