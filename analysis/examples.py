"""A figure of example targets with what goes beside it in a paper: its caption, its LaTeX and its data."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analysis import figures
from analysis.formats import html
from analysis.formats.latex_text import escape
from analysis.spreadsheet import csv_bytes

Box = Sequence[float]
FORMATS = (*figures.FORMATS, "tex", "csv")
PREAMBLE = r"% Needs \usepackage[T1]{fontenc} and \usepackage{graphicx}."


class Scene(NamedTuple):
    """A target's picture. Its size and boxes are in the annotated frame, whatever size `content` has."""

    size: tuple[int, int]
    box: Box
    content: bytes | None
    others: Sequence[Box] = ()
    """These are drawn only in place of a picture that is missing."""


@dataclass(frozen=True)
class ExampleFigure:
    chart: figures.Chart
    description: str
    """What is shown, how the targets were chosen, and out of how many."""
    counts: Mapping[str, int]
    """How many targets are `shown`, `out_of` how many, and how many are `without_picture`."""

    @property
    def data(self) -> pd.DataFrame:
        """A row for each text, in the figure's order."""
        return self.chart.data

    def _repr_html_(self) -> str:
        return html.frame(self.chart._repr_html_(), html.paragraphs([self.description]))

    @property
    def caption(self) -> str:
        return " ".join([self.description, *self.chart.warnings])

    @property
    def digest(self) -> str:
        """Changes whenever its targets, texts or results do."""
        return hashlib.sha256(f"{self.chart.signature} {self.caption}".encode()).hexdigest()[:12]

    def latex(self) -> str:
        """Give a float that includes the PDF from the same folder."""
        kind, name = "figure*" if self.chart.options["width"] == "page" else "figure", self.chart.name
        lines = [
            PREAMBLE,
            rf"\begin{{{kind}}}[tp]",
            r"\centering",
            rf"\includegraphics[width=\linewidth,height=0.75\textheight,keepaspectratio]{{{name}.pdf}}",
            rf"\caption{{{escape(self.caption)}}}",
            rf"\label{{fig:{name}}}",
            rf"\end{{{kind}}}",
        ]
        return "\n".join(lines) + "\n"

    def render(self, format: str) -> bytes:
        if format == "tex":
            return self.latex().encode()
        return csv_bytes(self.data) if format == "csv" else self.chart.render(format)

    def write(self, folder: Path | str) -> list[Path]:
        """Write it in every format, as `folder/NAME.EXT`."""
        files = {Path(folder, f"{self.chart.name}.{each}"): self.render(each) for each in FORMATS}
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            path.write_bytes(content)
        return list(files)
