"""A row that has two systems, and one answer that says which of them the worker chose."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import commonprefix
from pathlib import Path

from analysis.choices import PREFERENCE, TIE
from analysis.messages import Option
from evalsite.corpus.readers.headers import bare, plain
from evalsite.corpus.readers.rows import FLOAT_ID
from evalsite.corpus.readers.tables import Row
from evalsite.errors import InputError
from evalsite.judgments.cells import WORKER, Labels, folded, identifier, is_blank, label, labels_in, texts_in
from evalsite.judgments.numbered import Columns
from evalsite.judgments.records import LABEL, RATING, Answer, Found, Options

SCORES = {1: 1.0, 2: 0.0, 0: TIE}
"""The first system's score, by the number that a label is given."""
TIES = {
    "tie",
    "tied",
    "draw",
    "equal",
    "equallygood",
    "same",
    "both",
    "neither",
    "nopreference",
    "tiebothbad",
}
USUAL_SIDES = ("a", "b"), ("left", "right"), ("first", "second")
"""These name the two sides wherever the columns do not contradict them."""
WORSE = re.compile("wors[et]|loser|rejected|least")


@dataclass(frozen=True)
class Choices:
    """The headers of a table of choices."""

    item: str
    split: str
    systems: tuple[str, str]
    answer: str
    texts: list[str]
    options: Options

    @property
    def columns(self) -> dict[str, list[str]]:
        read = {"item": [self.item], "systems": list(self.systems), "choice": [self.answer]}
        return read | {"split": [self.split] * bool(self.split), "text": self.texts}

    def read(self, rows: list[Row], found: Found) -> None:
        labels, orders = self._labels(), dict[tuple[str, ...], str]()
        by_name = self._names_systems(rows, labels)
        for row in rows:
            if is_blank(row, self.answer) and self._said(row) not in labels:
                found.left_out["blank_answers" if row.has(self.item) else "not_trials"] += 1
                continue
            first, second = (label(row, column) for column in self.systems)
            if self.options.cut(first) == self.options.cut(second):
                found.left_out["same_system"] += 1
                continue
            score = self._score(row, labels, by_name)
            split, item, worker = label(row, self.split), identifier(row, self.item), identifier(row, WORKER)
            pair = sorted([first, second])
            # Somebody who is shown a pair both ways round makes two judgments, and neither is a repeat.
            is_again = orders.setdefault((split, item, worker, *pair), first) != first
            answer = Answer(row.number, split, item, first, worker, {PREFERENCE.name: score}, opponent=second)
            stimulus, texts = json.dumps([*pair, is_again]), texts_in(row, *self.texts)
            found.answers.append(replace(answer, stimulus=stimulus, texts=texts))
        found.notes += [self._reading(rows, labels, by_name)]

    def _labels(self) -> Labels:
        labels = labels_in(self.options.labels)
        if not set(labels.values()) <= {*SCORES, None}:
            raise InputError(
                "For choices, ", LABEL, " takes 1 for the first system, 2 for the second, or 0 for a tie."
            )
        return labels

    def _said(self, row: Row) -> str:
        return folded(FLOAT_ID.sub(r"\1", str(row.raw(self.answer)).strip()))

    @cached_property
    def _words(self) -> list[Sequence[str]]:
        """List the pairs of words that stand for the two sides: their headers, their ends, and usual ones."""
        headers = [bare(name).removeprefix("input") for name in self.systems]
        stem = commonprefix(headers)  # noqa: RUF071 (these are words, not paths)
        ends = [each.removeprefix(stem) for each in headers]
        is_backwards = re.search("right|second|^[b2]$", ends[0]) or ends == ["1", "0"]
        return [headers, ends, *(() if is_backwards else USUAL_SIDES)]

    def _side(self, row: Row) -> int | None:
        """Give the side, 1 or 2, that the answer is a word for."""
        said = "" if self._said(row).startswith("-") else bare(self._said(row))
        return next((words.index(said) + 1 for words in self._words if said and said in words), None)

    def _named(self, row: Row) -> int | None:
        """Give the side whose system the answer names, letter for letter."""
        names, said = [row.text(each).strip() for each in self.systems], str(row.raw(self.answer)).strip()
        return names.index(said) + 1 if said and said in names else None

    def _names_systems(self, rows: list[Row], labels: Labels) -> bool:
        """Say whether the answers are systems' names rather than sides. If they could be either, ask."""
        if self.options.chosen_by:
            return self.options.chosen_by == "name"
        unlabelled = (row for row in rows if self._said(row) not in labels)
        readings = [(row, self._named(row), self._side(row)) for row in unlabelled]
        readings = [each for each in readings if any(each[1:])]
        if not all(side for _, _, side in readings):
            return True
        if all(named for _, named, _ in readings):
            for row in (row for row, named, side in readings if named != side):
                cause = f"{self.answer} is {row.text(self.answer)}, which could be a side or a system. "
                raise row.fault(cause, "Say which with ", Option("chosen_by"), ": side or name")
        return False

    def _score(self, row: Row, labels: Labels, by_name: bool) -> float | None:
        said = self._said(row)
        side = labels[said] if said in labels else self._named(row) if by_name else self._side(row)
        if side is None and said not in labels:
            if bare(said) not in TIES:
                raise row.fault(
                    f"{self.answer} is {said[:40]!r}, and it is not clear what that chooses. Say so with ",
                    LABEL,
                    f": 1 for {self.systems[0]}, 2 for {self.systems[1]} and 0 for a tie, as in Left=1",
                )
            side = 0
        if side is None:
            return None
        return 1 - SCORES[int(side)] if _is_reversed(self.options) else SCORES[int(side)]

    def _reading(self, rows: list[Row], labels: Labels, by_name: bool) -> str:
        """Say how the answers were read, so that the user can check it."""
        kind = "worse" if _is_reversed(self.options) else "better"
        if by_name:
            return f"An answer is the name of the {kind} system."
        sides = {self._said(row): labels.get(self._said(row), self._side(row)) for row in rows}
        first, second = (", ".join(sorted(s for s in sides if sides[s] == n)) or "none" for n in (1, 2))
        return (
            f"An answer is the side of the {kind} system. Those read as the first: {first.upper()}. "
            f"As the second: {second.upper()}."
        )


def _is_reversed(options: Options) -> bool:
    return any(each.endswith("low") for each in options.better)


def choices_in(columns: Columns, options: Options) -> Choices | None:
    """Find the columns of a choice, if the row has several systems and one answer for all of them."""
    if not (options.system and options.ratings and (systems := columns.sides(options.system))):
        return None
    answers = [columns.find(name, "ratings") for name in options.ratings]
    if "," not in options.system and any(list(each) != [""] for each in answers):
        return None
    _require_plain(columns.path, systems, answers, options)
    if not options.item:
        raise InputError(f"{columns.path}: say which column names the item (", Option("item"), ").")
    item, split = (columns.single(getattr(options, key), key) for key in ("item", "split"))
    texts = columns.sides(options.text, "text") if options.text else []
    if options.text and len(texts) != 2:
        cause = f"{columns.path}: a choice has two texts. Give their stem, or both in the systems' order, to "
        raise InputError(cause, Option("text"), f". It has: {columns.listed()}.")
    return Choices(item, split, (systems[0], systems[1]), answers[0][""], texts, options)


def _require_plain(path: Path, systems: list[str], answers: list[dict[str, str]], options: Options) -> None:
    if len(systems) != 2:
        raise InputError(
            f"{path}: a row has {len(systems)} systems ({', '.join(systems[:4])}) and one answer for all of "
            "them. Only a choice between two can be imported.",
            field="system",
        )
    if len(answers) > 1 or list(answers[0]) != [""]:
        cause = f"{path}: a row can hold one choice between its two systems. Name one column with "
        raise InputError(cause, RATING, ", and import any other under another name.", field="ratings")
    if options.scales or options.box:
        raise InputError(
            f"{path}: a row has two systems ({', '.join(systems)}) and one answer for both. That is a "
            "choice, which has no scale or box. If its points lean to a side, say which with ",
            LABEL,
            ": 1 for the first, 2 for the second and 0 for a tie.",
            field="scales" if options.scales else "box",
        )
    if not all(each.rpartition("=")[2] in ("high", "low") for each in options.better):
        raise InputError("For choices, ", Option("better"), " is high, or low if the worse system is chosen.")
    if WORSE.search(plain(answers[0][""])) and not options.better:
        cause = f"{path}: {answers[0]['']} may name the worse of the two systems. Say so with "
        raise InputError(cause, Option("better"), " low, or give high if it names the better.")
