"""Which columns of a user's own table hold the picture, the box, the expression and the rest."""

import re
from pathlib import Path

from analysis.messages import Message, Option, message_of
from evalsite.corpus.readers.headers import NoHeader, SeveralColumns, bare, places_of, plain
from evalsite.corpus.readers.tables import Sheet, read_table
from evalsite.corpus.records import ReadOptions
from evalsite.errors import InputError

TEXT_COLUMN = Option("text_column")
SAY_WHICH = Message("Say which with ", TEXT_COLUMN, ".")
PICTURE: tuple[str, ...] = ("picture", "image", "photo", "img", "file", "file_name", "path")
PICTURE += ("image_path", "image_file", "image_name", "img_path")
EXPLICIT = ("expression", "expressions", "referring_expression", "refexp")
EXPRESSION = (*EXPLICIT, "sentence", "sentences", "sent", "text", "caption", "description", "phrase")
RIVALS = (
    "prompt",
    "question",
    "query",
    "answer",
    "reference",
    "response",
    "prediction",
    "output",
    "generated",
)
"""Never taken for the expression unasked, but as likely to be it as a column that is called `text`."""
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
INDEX = re.compile(r"Unnamed: [0-9]+")
"""What pandas calls a column that had no header."""


def read_sheet(path: Path, options: ReadOptions) -> Sheet:
    """Read the table, and ask which column is the expression unless just one could be."""
    chosen = options.text_column
    required = {"picture": PICTURE, "expression": (chosen,) if chosen else EXPRESSION}
    # A column that was chosen for the expression, such as `label`, is nothing else.
    optional = {key: [n for n in names if bare(n) != bare(chosen or "")] for key, names in OPTIONAL.items()}
    try:
        sheet = read_table(path, required, optional, options.encoding)
    except NoHeader as error:
        raise InputError(message_of(error), " ", TEXT_COLUMN, " names the column of expressions.") from error
    except SeveralColumns as error:
        if chosen or error.wanted != "expression":
            raise
        raise SeveralColumns(path, error.headers, "expression", SAY_WHICH) from error
    if not chosen and (rivals := _rivals(sheet)):
        raise SeveralColumns(path, [sheet.column("expression"), *rivals], "expression", SAY_WHICH)
    return sheet


def _rivals(sheet: Sheet) -> list[str]:
    """List the other columns that hold words, under a name such as `answer`, `text_2` or `caption_en`."""
    found = sheet.column("expression")
    names = EXPLICIT if places_of(EXPLICIT, [found]) else EXPRESSION + RIVALS
    pattern = re.compile(rf"(.+_)?({'|'.join(names)})s?(_?[0-9]+|_(?!id)[a-z]{{2}})?")
    return [
        name
        for at, name in enumerate(sheet.header)
        if name != found
        and pattern.fullmatch(plain(name))
        and any(_has_words(cell) for row in sheet.rows for cell in row.cells[at : at + 1])
    ]


def _has_words(cell: object) -> bool:
    return isinstance(cell, str | list) and any(map(str.isalpha, str(cell)))


def box_columns(path: Path, sheet: Sheet) -> tuple[str, ...]:
    """Give the plain headers of the box's four columns, or of its one."""
    header, single = list(map(plain, sheet.header)), sheet.fields.get("box")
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


def columns_read(sheet: Sheet, box: tuple[str, ...]) -> dict[str, list[str]]:
    """Give the headers of the columns that were read for each field."""
    read = {field: [sheet.column(field)] for field in sheet.fields}
    read.setdefault("box", [sheet.header[sheet.rows[0].columns[name]] for name in box])
    return read


def further_places(sheet: Sheet, read: dict[str, list[str]]) -> list[int]:
    """Find the other columns, but for an index of rows, and for JSON objects, whose fields are columns."""
    used = {name for names in read.values() for name in names}
    parents = {name.rpartition(".")[0] for name in sheet.header if "." in name}
    return [
        at
        for at, name in enumerate(sheet.header)
        if name.strip()
        and name not in used
        and not INDEX.fullmatch(name)
        and not (
            name in parents and any(isinstance(c, dict) for row in sheet.rows for c in row.cells[at : at + 1])
        )
    ]


def columns_in_words(read: dict[str, list[str]]) -> str:
    said = "; ".join(f"{field} from {', '.join(map(repr, names))}" for field, names in read.items())
    return f"Columns read: {said}."
