"""A write-up before it has a format. All of it is plain text, so users' words need no care until then."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Blank:
    """What only the researcher knows."""

    hint: str

    def __str__(self) -> str:
        return f"[To fill in: {self.hint}]"


class Break(str):
    """Ends a paragraph."""

    ends_paragraph = True


Prose = list[str | Blank]
"""Sentences, to be joined by spaces."""
Answers = dict[str, tuple[str, Prose]]
"""Each question of a section with its answer, by number."""


class Section(NamedTuple):
    title: str
    entries: list[tuple[str, str, Prose]]
    """Each question's number, its words and its answer."""


class WriteUp(NamedTuple):
    warnings: list[str]
    methods: Prose
    credit: str
    sections: list[Section]
    signature: str
    second_part: str = "Datasheet"
    """The heading of the sections."""


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def quoted(text: str) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{' '.join(text.split())}\N{RIGHT DOUBLE QUOTATION MARK}"
