"""What a draft will show, as a researcher reads it before freezing."""

import hashlib
import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from analysis.mark_words import mark_words_in
from evalsite.corpus.models import HUMAN
from evalsite.crowd.offensive import offensive_in
from evalsite.errors import InputError

MOST_NAMED = 20


class Exhibit(NamedTuple):
    name: str
    """As `dropped` lists it."""
    key: int
    """The primary key of a study's target, or of a game's object."""
    use: str
    """Its split, or that it is for practice or a check."""
    texts: list[tuple[str, str]]
    """Who says what."""
    replaces: bool = False
    """Whether it is drawn only because another was dropped."""

    @property
    def flags(self) -> list[str]:
        return offensive_in(*(text for _, text in self.texts))

    @property
    def mentions(self) -> list[str]:
        """The systems' words that may refer to a mark. Unlike `flags`, these are never dropped in bulk."""
        return mark_words_in(*(text for who, text in self.texts if HUMAN not in who.split(", ")))

    @property
    def marks(self) -> set[str]:
        """Short digests of the target and of each text. Renaming or removing a system adds none."""
        shown = ([self.name], *([self.name, text] for _, text in self.texts))
        return {hashlib.sha256(json.dumps(each).encode()).hexdigest()[:16] for each in shown}


def require_droppable(dropped: Collection[str], known: Iterable[str], what: str) -> None:
    if dropped and (unknown := sorted(set(dropped).difference(known))):
        raise InputError(
            f"dropped: there is no {what} {', '.join(map(repr, unknown[:MOST_NAMED]))}.", field="dropped"
        )


def note_on_dropped(count: int) -> list[str]:
    return [f"Targets dropped by the researcher before opening, for every system: {count:,}."] * bool(count)


def note_on_mentions(exhibits: Iterable[Exhibit]) -> list[str]:
    if not (found := [f"{each.name}: “{each.mentions[0]}”" for each in exhibits if each.mentions]):
        return []
    return [
        f"Targets flagged for a text that may mention a mark, which workers will not see: {len(found):,} "
        f"({', '.join(found[:MOST_NAMED])}). A new prompt is fairer than dropping them."
    ]


def warning_of(exhibits: Iterable[Exhibit]) -> list[str]:
    if not (names := [each.name for each in exhibits if each.flags]):
        return []
    which = "them" if len(names) <= MOST_NAMED else f"the first {MOST_NAMED}"
    return [
        f"Targets with a text that may be offensive: {len(names):,}. Review the draft in the console, "
        f"or leave {which} out by adding {json.dumps(names[:MOST_NAMED], ensure_ascii=False)} to `dropped`."
    ]
