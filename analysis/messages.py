"""Messages and errors that read right both in a terminal and on a page.

A message is put together from parts. Most are plain text. An `Option` is a flag in a terminal and a field's
label on a page, and a `Remedy` says what to do in each place:

    raise UserError(f"{name} is closed.", Remedy(" Add --reopen.", " Reopen it."))
    raise UserError(Option("places"), " must be 1 or more.")

This lives in the lowest package so that the generators and the site can both use it.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Self


class Option(NamedTuple):
    """Something that the user gives, by its name as an argument and as a form's field."""

    name: str
    label: str = ""
    """What a page calls it when no form is at hand. By default, its name."""


class Remedy(NamedTuple):
    """What to do, in a terminal and on a page. A page says nothing where it has no such step."""

    command: str
    page: str = ""


Part = str | Option | Remedy


class Message(str):
    """The terminal's wording, as a string that remembers its parts. Join messages with `Message(a, b)`."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        made = super().__new__(cls, "".join(map(_in_terminal, parts)))
        made.parts = tuple(inner for part in parts for inner in getattr(part, "parts", [part]))
        return made

    def join(self, texts: Iterable[str], /) -> "Message":
        """Put this between the texts, as a string does, and keep their parts."""
        return Message(*[part for text in texts for part in (self, text)][1:])

    def changed(self, change: Callable[[str], str]) -> "Message":
        """Apply `change` to the plain text, for instance to shorten the paths in it."""
        return Message(*(change(part) if isinstance(part, str) else part for part in self.parts))


class UserError(Exception):
    """Something that the user can put right, which is shown without a traceback.

    `field` names the option at fault. By default it is the first that the message mentions.
    """

    def __init__(self, *parts: Part, field: str | None = None) -> None:
        message = Message(*parts)
        self.field = field or next((p.name for p in message.parts if isinstance(p, Option)), None)
        super().__init__(message)


def on_page(text: str | Exception, labels: Mapping[str, str] | None = None) -> str:
    """Word a message or an error for a page. `labels` are those of the page's form, by field."""

    def worded(part: Part) -> str:
        if isinstance(part, Option):
            label = (labels or {}).get(part.name) or part.label or part.name.replace("_", " ").capitalize()
            return f"“{label}”"
        return part.page if isinstance(part, Remedy) else part

    return "".join(map(worded, message_of(text).parts))


def message_of(text: str | Exception) -> Message:
    """Give any text or error as a message, with the parts that it has."""
    said = text.args[0] if isinstance(text, Exception) and text.args else text
    return said if isinstance(said, Message) else Message(str(text))


def _in_terminal(part: Part) -> str:
    if isinstance(part, Option):
        return "--" + part.name.replace("_", "-")
    return part.command if isinstance(part, Remedy) else part
