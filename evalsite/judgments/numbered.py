"""Finding the columns of ratings, items and systems, of which a row may have several, numbered."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from analysis.messages import Option
from evalsite.corpus.readers.headers import places_of, plain
from evalsite.corpus.readers.tables import Row
from evalsite.errors import InputError
from evalsite.judgments.cells import WORKER, Labels, identifier, label, rating, texts_in
from evalsite.judgments.records import Answer, ColumnsRead, Found, Options

Numbered = dict[str, str]
"""Headers by their number. One that has none is under the empty text."""
NUMBER = r"(?:_?([0-9]+(?:_[0-9]+)*))?"
SIDE = r"_?(?:[0-9]+|[a-d]|left|right)"
"""What ends the headers of the systems that a worker chose between."""
NAMED = ("item", "system", "split", "true_boxes", "text")
"""The options that name one column of each slot."""


class Slot(NamedTuple):
    """The headers of one judgment's cells. A row holds a judgment for each slot."""

    item: str
    system: str
    split: str
    true_boxes: str
    text: str
    ratings: dict[str, str]
    suffix: str
    """It goes after the item, where nothing else tells a row's judgments apart."""

    def values(self, row: Row, labels: Labels, found: Found) -> dict[str, float | None]:
        return {name: rating(row, column, name, labels, found) for name, column in self.ratings.items()}

    def answer(self, row: Row, values: dict[str, float | None]) -> Answer:
        split, item, system = label(row, self.split), identifier(row, self.item), label(row, self.system)
        worker, texts = identifier(row, WORKER), texts_in(row, self.text)
        return Answer(row.number, split, item + self.suffix, system, worker, values, texts=texts)


def columns_in(slots: list[Slot]) -> ColumnsRead:
    """List the headers that the slots read, by purpose."""
    read = {key: [getattr(slot, key) for slot in slots] for key in NAMED}
    for slot in slots:
        for name, column in slot.ratings.items():
            read.setdefault(f"rating {name}" if len(slots) > 1 else "ratings", []).append(column)
    return {
        key.replace("true_", "true "): list(dict.fromkeys(filter(None, each))) for key, each in read.items()
    }


@dataclass(frozen=True)
class Columns:
    """A table's header. In an MTurk batch, the user may leave `Input.` and `Answer.` off a name."""

    path: Path
    header: list[str]
    is_batch: bool = False

    def slots(self, options: Options) -> list[Slot]:
        """Give each number that the ratings have its item, system and split."""
        ratings = {self._measure(name): self.find(name, "ratings") for name in options.ratings}
        numbers = sorted({number for columns in ratings.values() for number in columns}) or [""]
        if numbers != [""] and "" in numbers:
            raise self.partly_numbered()
        items, systems, splits, truths, texts = (
            self._for_each(getattr(options, key), key, numbers) for key in NAMED
        )
        alike = len(numbers) > 1 and len({(items[number], systems[number]) for number in numbers}) == 1
        return [
            Slot(
                *(items[number], systems[number], splits[number], truths[number], texts[number]),
                {name: columns[number] for name, columns in ratings.items() if number in columns},
                f"#{number}" if alike else "",
            )
            for number in numbers
        ]

    def partly_numbered(self) -> InputError:
        cause = f"{self.path}: some of these answers are numbered and some are not. Import each apart."
        return InputError(cause, field="ratings")

    def find(self, name: str, field: str, numbered_first: bool = False) -> Numbered:
        """Find the column of this name, or else those that have it with a number after it."""
        found = list(self._matches(name, field))
        if not found:
            raise InputError(f"{self.path}: no column is named {name}. It has: {self.listed()}.", field=field)
        if len(found) > 1:
            both = " and ".join(next(iter(columns.values())) for columns in found)
            cause = f"{self.path}: {name} could be {both}. Give it with Input. or Answer. in front."
            raise InputError(cause, field=field)
        if "" in found[0] and not (numbered_first and len(found[0]) > 1):
            return {"": found[0][""]}
        if any(re.search(r"\.[0-9]+$", header) for header in found[0].values()):
            cause = f"{self.path}: {name} seems to have a column for each radio button. Join them into one."
            raise InputError(cause, field=field)
        return found[0]

    def single(self, name: str, field: str) -> str:
        """Find the one column of this name, if a name is given."""
        return self._for_each(name, field, [""])[""]

    def sides(self, system: str, field: str = "system") -> list[str]:
        """List the columns of the systems that a row sets side by side: by their stem, or each by name."""
        if any("" in each for each in self._matches(system, field)):
            return []
        if "," in system:
            return [self.single(name.strip(), field) for name in system.split(",") if name.strip()]
        start = "input_" if self.is_batch else ""
        pattern = re.compile(f"(?:{start})?{re.escape(plain(system).removeprefix(start))}({SIDE})")
        ends = {
            each: match[1].strip("_") for each in self.header if (match := pattern.fullmatch(plain(each)))
        }
        return sorted(ends, key=lambda each: (len(ends[each]), ends[each])) if len(ends) > 1 else []

    def listed(self) -> str:
        """List the headers that the user could name, without their numbers."""
        own = (each for each in self.header if not self.is_batch or each.startswith(("Input.", "Answer.")))
        stems = dict.fromkeys(re.sub(r"(?<=[^0-9_])[0-9_]+$", "", header)[:40] for header in own)
        return ", ".join(list(stems)[:24]) + " and more" * (len(stems) > 24)

    def _measure(self, name: str) -> str:
        return plain(name).removeprefix("answer_" if self.is_batch else "")

    def _matches(self, name: str, field: str) -> Iterator[Numbered]:
        for start in ("", "input_", "answer_") if self.is_batch else ("",):
            pattern = re.compile(re.escape(start + plain(name)) + NUMBER)
            matches = [(m[1], each) for each in self.header if (m := pattern.fullmatch(plain(each))) and m[1]]
            matches += [("", self.header[at]) for at in places_of([start + name], self.header)]
            if twice := [number for number, count in Counter(n for n, _ in matches).items() if count > 1]:
                cause = f"{self.path}: two columns are named {name}{twice[0]}. Rename or remove one."
                raise InputError(cause, field=field)
            if matches:
                yield dict(matches)

    def _for_each(self, name: str, field: str, numbers: list[str]) -> Numbered:
        """Find the column for each numbered answer: `fluency23` has `id23`, or else `id2`, or else `id`."""
        columns = self.find(name, field, any(numbers)) if name else {"": ""}
        if list(columns) == [""]:
            return dict.fromkeys(numbers, columns[""])
        columns.pop("", None)
        exact, chosen = bool(columns.keys() & set(numbers)), {}
        for number in numbers:
            fitting = [n for n in columns if (n == number if exact else _leads(n, number))]
            if len(fitting) != 1:
                answers = f"the answers numbered {number}" if number else "answers that have no number"
                cause = f"{self.path}: it is not clear which {name} column goes with {answers}."
                raise InputError(cause, " Check ", Option(field), ".")
            chosen[number] = columns[fitting[0]]
        return chosen


def _leads(start: str, number: str) -> bool:
    return number.startswith(f"{start}_" if "_" in number else start)
