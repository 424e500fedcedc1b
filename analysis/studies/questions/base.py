"""What a type of question tells the report, the export and the write-up."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

from analysis.figures import Chart
from analysis.stats.families import LEVEL
from analysis.studies.measures import Measure, Rows, Splits, title_of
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
    measure: Measure | None = None
    """Only if answers have a mean. Systems are then compared on it, and it is correlated with scores."""
    level = LEVEL
    """How often its intervals may miss. A study with looks lowers this."""

    def __init__(self, asked: Mapping[str, Any]) -> None:
        self.name: str = asked["name"]
        self.text: str = asked["text"]
        self.title, self.column = title_of(self.name), f"rating_{self.name}"

    @abstractmethod
    def read(self, answers: Any) -> Any:
        """Turn an Arrow array of answers into its column: numbers, or else text."""

    @abstractmethod
    def describe(self, rows: Rows) -> dict[str, Any]:
        """Sum up the answers about one system, for the report's `ratings`."""

    @abstractmethod
    def alpha(self, rows: Rows) -> float:
        """Give Krippendorff's alpha, or NaN for answers that cannot agree."""

    @classmethod
    @abstractmethod
    def parts(cls, splits: Splits, questions: Sequence[Self]) -> Sequence[Table | Chart]:
        """Make the tables and figures for a study's questions of this type, the main table first."""

    def line(self, answers: list[Any]) -> tuple[str, list[str]]:
        """Give a heading, and each worker's answer as the card of a stimulus shows it."""
        return self.title, list(map(str, answers))
