"""A figure's data and words, and its files."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from analysis.figures.sheet import Sheet

FORMATS = ("pdf", "svg", "png")


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    data: pd.DataFrame
    notes: list[str]
    signature: str = ""
    warnings: Sequence[str] = ()
    """What a reader must know before looking at any number."""
    alt: str = field(kw_only=True)
    """What the figure shows, for a reader who cannot see it."""
    draw: Callable[["Sheet", pd.DataFrame], None] = field(kw_only=True, repr=False)

    def render(self, format: str) -> bytes:
        """The same chart always gives the same bytes."""
        if format not in FORMATS:
            raise ValueError(f"A figure cannot be written as {format!r}. Choose from {', '.join(FORMATS)}.")
        from analysis.figures.output import render

        return render(self, format)


def write_charts(charts: Iterable[Chart], folder: Path) -> list[Path]:
    """Write each chart in every format, as `folder/NAME.EXT`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for chart in charts:
        for format in FORMATS:
            paths.append(folder / f"{chart.name}.{format}")
            paths[-1].write_bytes(chart.render(format))
    return paths
