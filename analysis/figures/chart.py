"""A figure that can be written to files. Making one is cheap: matplotlib is loaded when it is rendered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from analysis.figures.content import Content

if TYPE_CHECKING:
    from analysis.figures.sheet import Sheet

FORMATS = ("pdf", "svg", "png")


@dataclass(frozen=True)
class Chart(Content):
    draw: Callable[["Sheet", pd.DataFrame], None] = field(kw_only=True, repr=False)

    def render(self, format: str) -> bytes:
        """Give the figure as a file's bytes, which are always the same for the same chart."""
        if format not in FORMATS:
            raise ValueError(f"A figure cannot be written as {format!r}. Choose from {', '.join(FORMATS)}.")
        from analysis.figures.output import render

        return render(self, self.draw, format)


def write_charts(charts: Iterable[Chart], folder: Path) -> list[Path]:
    """Write each chart in every format, as `folder/NAME.EXT`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for chart in charts:
        for format in FORMATS:
            paths.append(folder / f"{chart.name}.{format}")
            paths[-1].write_bytes(chart.render(format))
    return paths
