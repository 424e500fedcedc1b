"""A text column for messages, so that a stored error still reads right both in a terminal and on a page."""

from typing import Any

from django.db import models

from analysis.messages import Message, Part, Remedy, on_page

AROUND, BETWEEN = "\x1e", "\x1f"
"""These control characters enclose and part the two wordings of a remedy. Other text is stored as it is."""


class MessageField(models.TextField):
    def get_prep_value(self, value: Any) -> Any:
        return value and "".join(map(_stored, Message(value).parts))

    def from_db_value(self, value: str | None, *_: object) -> str | None:
        if not value or AROUND not in value:
            return value
        pieces = enumerate(value.split(AROUND))
        return Message(*(Remedy(*piece.split(BETWEEN, 1)) if n % 2 else piece for n, piece in pieces))

    def deconstruct(self) -> Any:
        """Describe it to migrations as the plain text column that it is."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.TextField", arguments, options


def _stored(part: Part) -> str:
    if isinstance(part, str):
        return part.replace(AROUND, " ")  # A service's own words may hold anything.
    return f"{AROUND}{Message(part)}{BETWEEN}{on_page(Message(part))}{AROUND}"
