"""What a figure of examples is asked to show."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.messages import Option
from evalsite.errors import InputError

MOST_TARGETS = 24
WIDTHS = ("page", "column")


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Says how to choose the targets. Without `targets` or `gap`, they are drawn at random."""

    targets: Sequence[str | int] = ()
    gap: bool = False
    """Whether to take those on which the first system leads the second by most."""
    score: str = ""
    study: str = ""
    """A score, or a study or game, whose results are shown and decide the gap."""
    split: str | Sequence[str] = ""
    count: int = 6
    seed: int = 1
    width: str = "page"
    title: str = ""
    name: str = "examples"
    """Of its files."""

    def __post_init__(self) -> None:
        if self.ids and self.gap:
            raise InputError("Give either ", Option("targets"), " or ", Option("gap"), ", not both.")
        if self.score and self.study:
            raise InputError("Give either a score or ", Option("study"), ", not both.")
        if self.gap and not (self.score or self.study):
            raise InputError(Option("gap"), " needs a score, such as cider, or ", Option("study"), ".")
        if len(self.ids) > MOST_TARGETS:
            raise InputError(Option("targets"), f" has {len(self.ids)}, and a figure holds {MOST_TARGETS}.")
        if not 1 <= self.count <= MOST_TARGETS:
            raise InputError(Option("count"), f" must be from 1 to {MOST_TARGETS}.")
        if self.width not in WIDTHS:
            raise InputError(Option("width"), f" must be {' or '.join(WIDTHS)}.")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,149}", self.name):
            raise InputError(Option("name"), " must be a short name of letters, digits, - and _.")

    @property
    def ids(self) -> list[str]:
        return _listed(self.targets)

    @property
    def splits(self) -> list[str]:
        return _listed(self.split)


def choice_of(options: Mapping[str, Any]) -> Choice:
    """Read the options of the command or the library. None is one not given, and `gap` may name a score."""
    keys = ("targets", "score", "study", "split", "count", "seed", "width", "title", "name")
    given = {key: options[key] for key in keys if options[key] is not None}
    if (gap := options["gap"]) and given.setdefault("score", gap) != gap:
        raise InputError(Option("gap"), " and ", Option("score"), " name different scores. Give just one.")
    if given.get("targets") == []:
        raise InputError(Option("targets"), " is empty. Leave it out for a random draw.")
    if "targets" in given and "count" in given:
        raise InputError(Option("count"), " does not go with ", Option("targets"), ".")
    if "seed" in given and ("targets" in given or gap is not None):
        raise InputError(Option("seed"), " is only for a random draw.")
    return Choice(gap=gap is not None, **given)


def _listed(given: str | Sequence[str | int]) -> list[str]:
    each = [given] * bool(given) if isinstance(given, str) else given
    return list(dict.fromkeys(map(str, each)))
