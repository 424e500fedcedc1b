"""A row of figures that a paper printed, which any kind of table can show beside its own."""

from collections.abc import Collection

from pydantic import Field

from evalsite.errors import InputError
from evalsite.experiments.parts import Key, Keys


class Published(Keys):
    source: str = Field(min_length=1)
    """Where they were printed, such as "Yu et al. (2017), Table 2"."""
    figures: dict[str, dict[str, dict[str, float]]] = Field(min_length=1)
    """By the paper's name for a dataset, then by split, then by score."""
    system: Key | None = None
    """The row of ours that they stand under, and whose label they take."""
    label: str = ""
    """Names a row that exists only as published."""
    group: str = ""

    def check(self, systems: Collection[str], scores: Collection[str]) -> None:
        """Refuse figures that a table of these systems and scores has no place for."""
        what = f"The published row {self.label or self.system or self.source!r}"
        if not (self.system or self.label):
            raise InputError(f"{what} needs a `label`, or the `system` that it stands under.")
        if self.system and self.system not in systems:
            raise InputError(f"{what} stands under {self.system!r}, which is not one row of the table.")
        given = [name for splits in self.figures.values() for own in splits.values() for name in own]
        if not given:
            raise InputError(f"{what} has no figure.")
        if unknown := [name for name in given if name not in scores]:
            raise InputError(
                f"{what} has {unknown[0]!r}, which is no score. Choose from: {', '.join(scores)}."
            )
