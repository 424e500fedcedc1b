"""Draw a chart with its title, warnings and notes, and save it."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from analysis.figures.content import Content
from analysis.figures.sheet import COLUMN, INK, SMALL, TEXT, Sheet
from analysis.figures.text_layout import legible

STYLE = {
    "font.size": TEXT,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "hatch.linewidth": 0.4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "refstudy",
}
# matplotlib takes some of these only from its process-wide settings, so threads take turns.
_SETTINGS = threading.Lock()


@contextmanager
def drawn(content: Content, *, is_raster: bool = False) -> Iterator[Figure]:
    with _SETTINGS, style.context(["default", STYLE]):
        sheet = Sheet(content, is_raster=is_raster)
        if content.data.empty:
            sheet.begin(COLUMN)
            sheet.paragraph("There is nothing to show yet.", TEXT)
        else:
            import_module(f"analysis.figures.{content.kind}").draw(sheet, content.data, **content.options)
        yield sheet.finish()


def render(content: Content, format: str) -> bytes:
    title, description = legible(content.title), legible(" ".join([*content.warnings, content.alt]))
    metadata: dict[str, dict[str, Any]] = {
        "pdf": {"Subject": description, "Keywords": legible(content.signature), "CreationDate": None},
        "svg": {"Description": description, "Source": legible(content.signature), "Date": None},
        "png": {"Description": description, "Comment": legible(content.signature)},
    }
    file = io.BytesIO()
    with drawn(content, is_raster=format == "png") as figure:
        figure.savefig(file, format=format, dpi=300, metadata={"Title": title} | metadata[format])
    return file.getvalue()
