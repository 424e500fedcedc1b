"""A figure of targets in their pictures, each with what some systems said of it."""

from typing import Literal

from pydantic import Field

from evalsite.corpus.models import HUMAN
from evalsite.experiments.outputs.base import Needs, Output


class Examples(Output):
    """Shows the first seed's texts. Without `gap` or `targets`, the targets are drawn at random."""

    systems: list[str] = Field(min_length=1)
    """Keys of the file, or `human` for the references."""
    values: list[float] = []
    """Those of a varied system's values to show. By default they are its first, middle and last."""
    dataset: str | None = None
    """By default each dataset has a figure."""
    split: str | None = None
    """By default the targets come from all of the dataset's `splits`."""
    gap: str | None = None
    """A score. The targets are those on which the first system leads the second by most in it."""
    targets: list[str | int] = []
    count: int = Field(6, ge=1, le=24)
    seed: int = Field(1, ge=0)
    width: Literal["column", "page"] = "page"

    def needs(self) -> Needs:
        return Needs(systems=tuple(key for key in self.systems if key != HUMAN))
