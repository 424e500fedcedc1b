"""What a table of scores is made from: rows of systems, and columns of datasets, splits and scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from analysis.scores.measurements import Measured


class Score(NamedTuple):
    name: str
    label: str
    range: tuple[float, float] = (0, 1)
    digits: int = 3


class Run(NamedTuple):
    system: str
    """The name that it is stored under."""
    seed: int | None
    """None for a system that the experiment did not make."""


class Row(NamedTuple):
    key: str
    label: str
    runs: Sequence[Run]
    group: str = ""
    against: Sequence[str] = ()
    """The keys of the rows that it is tested against."""
    root: str = ""
    """The model that its runs go back to, before any fine-tuning."""
    trained: bool = True
    """False if training again could not change it, as with people and rule-based speakers."""

    @property
    def title(self) -> str:
        """What a sentence calls it."""
        return f"{self.group} ({self.label})" if self.group else self.label

    def is_paired_with(self, other: "Row") -> bool:
        """Tell whether each of its runs shares a trained model with the other's run of the same seed."""
        seeds = [[run.seed for run in row.runs] for row in (self, other)]
        return bool(self.root) and self.root == other.root and seeds[0] == seeds[1]


class Split(NamedTuple):
    """One split of a dataset, with every run's scores on the same targets."""

    dataset: str
    name: str
    pictures: Sequence[str]
    """Each target's picture."""
    scores: Mapping[str, Measured]
    """By stored system."""
    published_as: str | None = None
    left_out: int = 0

    @property
    def title(self) -> str:
        return f"{self.dataset} {self.name}"


class PublishedRow(Protocol):
    """Figures that a paper printed. The file's `Published` explains the fields."""

    @property
    def label(self) -> str: ...
    @property
    def group(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def system(self) -> str | None: ...
    @property
    def figures(self) -> Mapping[str, Mapping[str, Mapping[str, float]]]: ...


@dataclass(frozen=True)
class Grid:
    name: str
    title: str
    rows: Sequence[Row]
    splits: Sequence[Split]
    scores: Sequence[Score]
    published: Sequence[PublishedRow] = ()
    other_scores: Sequence[Score] = ()
    """Those that only published figures may have."""
    one_family: bool = False
    """Whether Holm's correction covers the whole table, and not each column apart."""
    notes: Sequence[str] = ()
    """What every table of our own figures must say."""
    remarks: Sequence[str] = ()
    """The researcher's own notes, which go with the published figures too."""
    signature: str = ""
    warnings: Sequence[str] = ()
    """These and the signature are of our own figures, so a table of published ones has neither."""

    @property
    def has_runs(self) -> bool:
        """Whether any row has several."""
        return any(len(row.runs) > 1 for row in self.rows)
