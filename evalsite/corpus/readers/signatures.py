"""Telling from a file's name and first bytes whether it is a table, or another tool's dataset."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evalsite.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl", ".ndjson")
TABLE_STARTS = {".json": rb"\[|\{[^\n]*\}\s*\n\{", ".txt": rb"[^\n]*\t"}
"""How a table starts in a file that could be something else: as a list, as JSON Lines, or with tabs."""
OR_A_TABLE = "a table with the columns picture, x, y, width, height and expression"
COCO = f"which gives objects without expressions, or write {OR_A_TABLE}"


class Tool(NamedTuple):
    """A format of datasets that we do not read."""

    title: str
    suffixes: tuple[str, ...]
    start: bytes
    """A pattern that the start of such a file matches."""
    advice: str


TOOLS = (
    Tool(
        "LabelMe's annotations",
        (".json",),
        rb'\{(?=.*"shapes"\s*:\s*\[).*"(shape_type|imagePath)"',
        f"Convert them to COCO JSON with labelme2coco, {COCO}",
    ),
    Tool(
        "Label Studio's annotations",
        (".json", ".csv", ".tsv"),
        rb'.*"(from_name|rectanglelabels)"+\s*:',
        f"Export them from Label Studio as COCO, {COCO}. Its boxes are xywh-percent",
    ),
    Tool(
        "the VGG Image Annotator's annotations",
        (".json", ".csv"),
        rb'.*(shape_attributes|"_via_settings")',
        f"Export them from there as COCO, {COCO}",
    ),
    Tool(
        "Create ML's annotations",
        (".json",),
        rb'\[(?=.*"annotations"\s*:\s*\[).*"coordinates"\s*:\s*\{',
        f"Export them from your tool as COCO JSON, {COCO}. Their boxes are cxcywh",
    ),
    Tool("CVAT's annotations", (".xml",), rb".*<annotations>", f"Export them from CVAT as COCO 1.0, {COCO}"),
    Tool(
        "Pascal VOC annotations",
        (".xml",),
        rb".*<annotation[\s>]",
        f"Export them from your tool as COCO JSON, {COCO}",
    ),
    Tool(
        "YOLO labels",
        (".txt",),
        rb"[0-9]+([ \t]+[01](\.[0-9e-]+)?){4,}\s*(\n|$)",
        f"Export them from your tool as COCO JSON, {COCO}. Their boxes are cxcywh-normalised",
    ),
    Tool("PyTorch's saved data", (".pth", ".pt"), b"", f"Load it with torch.load, and write {OR_A_TABLE}"),
    Tool("Arrow data", (".arrow",), b"", "Load it with Hugging Face's datasets, and save it with to_parquet"),
    Tool(
        "an archive other than a zip",
        (".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"),
        b"",
        "Unpack it, and give what it holds, or a zip of that",
    ),
)


def is_table(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in TABLE_STARTS:
        return bool(re.match(TABLE_STARTS[suffix], _text_at_start(path)))
    return suffix in TABLE_SUFFIXES and not os.path.isdir(path)  # noqa: PTH112


def tool_of(path: Path) -> Tool | None:
    """Give the format of a file that is in one of those that we do not read."""
    possible = (each for each in TOOLS if path.suffix.lower() in each.suffixes)
    return next((each for each in possible if re.match(each.start, _text_at_start(path), re.DOTALL)), None)


def refuse_other_tools(files: Iterable[Path]) -> None:
    """Name the format of the first of these files that is in one that we do not read, and what to do."""
    for file in islice(files, 50_000):
        if (found := tool_of(file)) and os.path.isfile(file):  # noqa: PTH113
            raise InputError(f"{file}: Refstudy does not read {found.title}. {found.advice}.")


def _text_at_start(path: Path) -> bytes:
    """Drop NULs and a byte-order mark, without which ASCII is the same in every encoding."""
    return start_of(path).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")


def start_of(path: Path) -> bytes:
    """Give enough of a file to tell its format by, or nothing if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(2**16)
    except OSError:
        return b""
