"""What the user says of a file, and what its readers find."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from analysis.messages import Option
from evalsite.errors import InputError

Box = list[float]
"""`[x, y, width, height]`."""
ColumnsRead = dict[str, list[str]]
"""For each purpose, such as `item`, the headers of the columns that were read for it."""
CONVENTIONS = ("xywh", "xyxy", "cxcywh")
RATING = Option("rating", "Rating columns")
"""Its flag is repeated and its field is a list, so their names differ."""
LABEL = Option("label", "Labels")
ALL = "all"
"""The system or the split, where the file names none."""


class UnclearColumn(InputError):
    """The file could be read, but only by a guess at which column is the worker or the system."""


@dataclass(frozen=True)
class Options:
    """Unless it says otherwise, each is the name of a column."""

    item: str = ""
    system: str = ""
    worker: str = ""
    split: str = ""
    text: str = ""
    """The output that was judged. Only its length is kept."""
    ratings: Sequence[str] = ()
    better: Sequence[str] = ()
    """`low` or `high`, or the same after `RATING=`."""
    scales: Sequence[str] = ()
    """Such as `1-7`, or the same after `RATING=`."""
    labels: Sequence[str] = ()
    """Such as `Strongly agree=5`. With no number after the sign, the label is a blank."""
    one_system: bool = False
    """Whether all rows are of one system, even if a column seems to tell several apart."""
    chosen_by: str = ""
    """`side` or `name`, for a choice whose answers could be either."""
    encoding: str = ""
    system_before: str = ""
    """A system's name ends before the last of this text."""
    box: Sequence[str] = ()
    boxes: str = ""
    """One of `CONVENTIONS`."""
    true_boxes: str = ""
    true_boxes_file: Path | None = None
    known_scales: Mapping[str, str] = field(default_factory=dict)
    """By rating, where the file's own design says. What the user gives goes first, as with `known_better`."""
    known_better: Mapping[str, str] = field(default_factory=dict)

    def cut(self, system: str) -> str:
        """Give a system's name without what `system_before` cuts off."""
        return (self.system_before and system.rpartition(self.system_before)[0]) or system

    @property
    def columns(self) -> list[str]:
        """Those that are named, but for the worker's, and the text's, which may be the item's too."""
        return [name for name in (self.item, self.system, self.split, *self.ratings, *self.box) if name]


@dataclass
class Answer:
    """What one worker said of one system's output for one item."""

    row: int
    split: str
    item: str
    system: str
    worker: str
    ratings: dict[str, float | None] = field(default_factory=dict)
    boxes: list[Box] | None = None
    true_boxes: list[Box] | None = None
    stimulus: str = ""
    """What was shown, if the file tells that apart from the item and the system."""
    picture: str = ""
    opponent: str = ""
    """In a choice, the system that was shown second. A tie of identical texts has no `worker`."""
    texts: Sequence[str] = ()
    """The system's output and then the opponent's, if the file has them."""

    @property
    def identity(self) -> tuple[str, ...]:
        """A second answer with the same one is a repeat."""
        return self.split, self.item, self.system, self.worker, self.stimulus, self.opponent


@dataclass
class Found:
    answers: list[Answer] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    yes_no: dict[str, bool] = field(default_factory=dict)
    """For each rating, whether it was answered in words."""
    simulated: bool = False
    had_looks: bool = False
    """Whether they are from a study that could stop early, on which a plain test is not valid."""
    columns: ColumnsRead = field(default_factory=dict)
