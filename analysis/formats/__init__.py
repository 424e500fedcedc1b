"""A result table as a file. The same table always gives the same bytes."""

from collections.abc import Iterable
from pathlib import Path

from analysis.formats.csv import to_csv
from analysis.formats.latex import to_latex
from analysis.formats.markdown import to_markdown
from analysis.formats.xlsx import to_xlsx
from analysis.tables import Table

__all__ = ["FORMATS", "render", "write_tables"]

_WRITERS = {"csv": to_csv, "xlsx": to_xlsx, "md": to_markdown, "tex": to_latex}
FORMATS = tuple(_WRITERS)


def render(table: Table, format: str) -> bytes:
    if format not in FORMATS:
        raise ValueError(f"A table cannot be written as {format!r}. Choose from {', '.join(FORMATS)}.")
    return _WRITERS[format](table)


def write_tables(tables: Iterable[Table], folder: Path) -> list[Path]:
    """Write each table in every format, as `folder/NAME.EXT`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for table in tables:
        for format in FORMATS:
            paths.append(folder / f"{table.name}.{format}")
            paths[-1].write_bytes(render(table, format))
    return paths
