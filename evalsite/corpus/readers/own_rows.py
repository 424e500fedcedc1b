"""The columns of a user's own table, and what each row says."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from analysis.messages import Option
from evalsite.corpus.readers.boxes import Numbers
from evalsite.corpus.readers.headers import plain
from evalsite.corpus.readers.tables import NUMBER, Row, read_table
from evalsite.corpus.records import LAYOUTS, ReadOptions
from evalsite.errors import InputError

REQUIRED = {
    "picture": (
        *("picture", "image", "photo", "img", "file", "file_name", "path"),
        *("image_path", "image_file", "image_name", "img_path"),
    ),
    "expression": (
        *("expression", "expressions", "referring_expression", "refexp", "sentence", "sentences", "sent"),
        *("text", "caption", "description", "phrase"),
    ),
}
OPTIONAL = {
    "box": ("bbox", "box", "bounding_box"),
    "category": ("category", "class", "label", "category_name", "class_name"),
    "split": ("split",),
    "id": ("id", "ref_id", "target_id"),
}
CORNERS = ("x", "y", "left", "top", "xmin", "ymin", "x_min", "y_min")
CENTRES: tuple[str, ...] = ("cx", "cy", "xc", "yc", "x_center", "y_center", "center_x", "center_y")
CENTRES += ("x_centre", "y_centre", "centre_x", "centre_y")
BOX_COLUMNS: dict[tuple[str, ...], str | None] = {
    **{
        (x, y, *size): layout
        for points, layout in ((CORNERS, "xywh"), (CENTRES, "cxcywh"))
        for x, y in zip(points[::2], points[1::2], strict=True)
        for size in (("width", "height"), ("w", "h"))
    },
    ("xmin", "ymin", "xmax", "ymax"): "xyxy",
    ("x_min", "y_min", "x_max", "y_max"): "xyxy",
    ("left", "top", "right", "bottom"): "xyxy",
    # Some tools count the second corner's pixel, some do not, and some keep a size there.
    ("x1", "y1", "x2", "y2"): None,
    ("x0", "y0", "x1", "y1"): None,
}
"""The convention that each set of headers states."""


class Entry(NamedTuple):
    row: Row
    picture: str
    numbers: Numbers
    expressions: list[str]


def read_entries(path: Path, options: ReadOptions) -> tuple[list[Entry], str, str]:
    """Give the rows, the convention of their boxes, and a sentence that names the columns read."""
    choices = "; ".join(f"{name} ({words})" for name, words in LAYOUTS.items())
    sheet = read_table(path, REQUIRED, OPTIONAL)
    columns = _box_columns(path, list(map(plain, sheet.header)), sheet.fields.get("box"))
    convention = options.boxes or BOX_COLUMNS.get(columns)
    if convention is None:
        raise InputError(
            f"{path}: the header ({', '.join(columns)}) does not say how a box is written. Say it with ",
            Option("boxes"),
            f": {choices}.",
        )
    entries = [Entry(row, _picture(row), _numbers(row, columns), _expressions(row)) for row in sheet.rows]
    return entries, convention, ""


def _box_columns(path: Path, header: list[str], single: str | None) -> tuple[str, ...]:
    found = [columns for columns in BOX_COLUMNS if set(columns) <= set(header)]
    # Beside two corners, as in TensorFlow's tables, width and height may be the picture's.
    corners = {columns[:2] for columns in found if BOX_COLUMNS[columns] == "xyxy"}
    found = [each for each in found if BOX_COLUMNS[each] != "xywh" or each[:2] not in corners]
    found += [(single,)] if single else []
    if not found:
        raise InputError(
            f"{path}: no columns hold a box. Name them x, y, width, height; or xmin, ymin, xmax, ymax; "
            "or cx, cy, width, height; or put four numbers in a column named bbox."
        )
    if len(found) > 1:
        both = " and ".join(f"({', '.join(columns)})" for columns in found)
        raise InputError(f"{path}: the columns {both} could each be the box. Rename or remove one.")
    if twice := [name for name in found[0] if header.count(name) > 1]:
        raise InputError(f"{path}: two columns are named {twice[0]}. Rename or remove one.")
    return found[0]


def _picture(row: Row) -> str:
    name = row.text("picture").strip().replace("\\", "/").removeprefix("./")
    if not name:
        raise row.fault("picture is empty")
    return name


def _numbers(row: Row, columns: tuple[str, ...]) -> Numbers:
    if len(columns) == 4:
        a, b, c, d = map(row.value, columns)
        return a, b, c, d
    cell = row.raw("box")
    text = str(cell).strip().strip("[]()")
    parts = list(map(str, cell)) if isinstance(cell, list) else re.findall(r"[^\s,;]+", text[:400])
    if len(parts) == 4 and all(NUMBER.fullmatch(part) and "," not in part for part in parts):
        a, b, c, d = map(float, parts)
        if math.isfinite(a + b + c + d):
            return a, b, c, d
    raise row.fault(f"{columns[0]} should be four numbers, such as [10, 20, 30.5, 40] (found {text[:60]!r})")


def _expressions(row: Row) -> list[str]:
    cell = row.raw("expression")
    if isinstance(cell, str) and re.fullmatch(r"""\[['"].*['"]\]""", cell.strip(), re.DOTALL):
        raise row.fault("the expression is a list written as text. Give each its own row, or use JSON Lines")
    items = cell if isinstance(cell, list) else [cell]
    texts = (replace(row, columns={"expression": 0}, cells=[item]).text("expression") for item in items)
    return [text.strip() for text in texts if text.strip()]
