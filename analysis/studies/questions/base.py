"""What a type of question tells the report, the export and the write-up."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self, TypeVar

from analysis.figures import Chart
from analysis.stats.families import LEVEL
from analysis.studies.measures import Measure, Row, Rows, Splits, title_of
from analysis.tables import Table


class Question(ABC):
    stored: Any
    """The Arrow type of a stored answer."""
    meaning: tuple[str, str]
    """The type and meaning of its column, for the data dictionary."""
    form: str
    """How the methods text sums it up, such as "5 points"."""
    scoring: str
    """A sentence on how its answers become a result."""
    points: Sequence[str] = ()
    """The options of which a worker chooses one, if there are any."""
    doing = "They answer the question."
    """What a worker does, for the datasheet, if there are no `points`."""
    measure: Measure | None = None
    """Only if answers have a mean. Systems are then compared on it, and it is correlated with scores."""
    level = LEVEL
    """How often its intervals may miss. A study with looks lowers this."""
    has_alpha = True
    """Whether answers can agree."""
    follows = True
    """Whether it is one of the design's `questions`. A task may also ask one within its own step."""
    is_brief = False
    """Whether an answer fits into a narrow cell of a stimulus's card."""
    order = "The targets are in the order of their ids."
    """What a page of stimuli says of the order that `interest` gives."""

    def __init__(self, asked: Mapping[str, Any]) -> None:
        self.name: str = asked["name"]
        self.text: str = asked["text"]
        self.title, self.column = title_of(self.name), f"rating_{self.name}"

    @property
    def meanings(self) -> dict[str, tuple[str, str]]:
        """The type and meaning of each of its `columns`."""
        return {self.column: self.meaning}

    def columns(self, answers: Any) -> dict[str, Any]:
        """Turn an Arrow array of answers into all the question's columns."""
        return {self.column: self.read(answers)}

    @abstractmethod
    def read(self, answers: Any) -> Any:
        """Turn an Arrow array of answers into its column: numbers, or else text."""

    @abstractmethod
    def describe(self, rows: Rows) -> dict[str, Any]:
        """Sum up the answers about one system, for the report's `ratings`."""

    @abstractmethod
    def alpha(self, rows: Rows) -> float:
        """Give Krippendorff's alpha, or NaN for answers that cannot agree."""

    def alphas(self, rows: Rows) -> dict[str, float]:
        """Give its entries in the report's `alpha`."""
        return {self.name: self.alpha(rows)}

    @classmethod
    @abstractmethod
    def parts(cls, splits: Splits, questions: Sequence[Self]) -> Sequence[Table | Chart]:
        """Make the tables and figures for a study's questions of this type, the main table first."""

    def line(self, rows: Sequence[Row]) -> tuple[str, list[str]]:
        """Give a heading, and each worker's answer as the card of a stimulus shows it."""
        return self.title, [str(row[self.column]) for row in rows]

    def marks(self, rows: Sequence[Row]) -> list[tuple[str, int]]:
        """Give a stimulus's text in pieces, with how many workers marked each, if answers are marks."""
        return []

    def interest(self, rows: Sequence[Row]) -> float:
        """Say how much there is to read in the answers about a stimulus. Its page shows the most first."""
        return 0


Asked = TypeVar("Asked", bound=Question)


def each_summary(splits: Splits, questions: Sequence[Asked]) -> Iterator[tuple[str, Asked, str, Row]]:
    """Yield each split, question and system, with what `describe` gave for them."""
    for split, results in splits.items():
        for question in questions:
            for system, found in results["systems"].items():
                yield split, question, system, found["ratings"][question.name]
