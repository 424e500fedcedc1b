"""Checking the rows of a file one by one, so that a message can name the row."""

import re
import reprlib
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import AfterValidator, Field, PlainValidator, TypeAdapter, ValidationError

from analysis.messages import Part
from evalsite.corpus import limits
from evalsite.errors import InputError

Row = TypeVar("Row")

FLOAT_ID = re.compile(r"^(-?[0-9]+)[.,]00?$")
"""A whole number as pandas and spreadsheets write it."""


def storable(text: str) -> str:
    if len(text) > limits.TEXT_CHARACTERS:
        raise ValueError(f"has {len(text):,} characters, and the limit is {limits.TEXT_CHARACTERS:,}")
    if "\0" in text:
        raise ValueError("has a NUL character")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError("has half of a Unicode surrogate pair") from None
    return text


def id_text(value: object) -> str:
    # Above 2**53 a float no longer says which whole number was meant.
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    if isinstance(value, str) and value.strip():
        return storable(value.strip())
    raise ValueError("should be a whole number or text")


Text = Annotated[str, Field(strict=True), AfterValidator(storable)]
Id = Annotated[str, PlainValidator(id_text)]
Kept = dict[
    Annotated[str, Field(strict=True, min_length=1, max_length=limits.KEPT_NAME), AfterValidator(storable)],
    Annotated[
        str, Field(strict=True, min_length=1, max_length=limits.KEPT_CHARACTERS), AfterValidator(storable)
    ],
]
"""One target's further columns, as our own exports hold them."""


class Table(NamedTuple):
    """A list of rows in a file. `key` is the field that holds a row's id."""

    path: Path
    name: str
    key: str
    rows: list[Any]

    def fault(self, index: int, *cause: Part) -> InputError:
        row = self.rows[index]
        known = isinstance(row, dict) and isinstance(row.get(self.key), int | str)
        which = f" ({self.key} {reprlib.repr(row[self.key])})" if known else ""
        return InputError(f"{self.path}, {self.name} row {index + 1}{which}: ", *cause, ".")

    def checked(self, shape: type[Row]) -> Iterator[tuple[int, Row]]:
        validate = TypeAdapter(shape).validator.validate_python
        for index, row in enumerate(self.rows):
            try:
                yield index, validate(row)
            except ValidationError as error:
                raise self.fault(index, cause_of(error)) from error

    def require_new(self, index: int, row_id: str, seen: Container[str]) -> None:
        if row_id in seen:
            first = next(n for n, row in enumerate(self.rows, 1) if id_text(row[self.key]) == row_id)
            raise self.fault(index, f"row {first} has the same {self.key}")


def table_in(document: Any, path: Path, name: str, key: str, expected: str) -> Table:
    if not isinstance(document, dict) or not isinstance(document.get(name), list):
        raise InputError(f'{path}: there is no list named "{name}". Expected {expected}.')
    return Table(path, name, key, document[name])


def cause_of(error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
    field = field.lstrip(".") or "the row"
    if first["type"] == "missing":
        return f"{field} is missing"
    cause = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{field} {cause} (found {reprlib.repr(first['input'])})"
