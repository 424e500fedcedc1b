"""Choosing the reader for a dataset, from what its files hold."""

import os
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from analysis.messages import Option
from evalsite.corpus.options import PART, SCHEME
from evalsite.corpus.readers.berkeley import is_berkeley, read_berkeley
from evalsite.corpus.readers.coco import read_coco
from evalsite.corpus.readers.grefcoco import is_grefcoco, read_grefcoco
from evalsite.corpus.readers.mdetr import is_mdetr, read_mdetr
from evalsite.corpus.readers.own import read_own
from evalsite.corpus.readers.parquet import is_parquet, read_parquet
from evalsite.corpus.readers.signatures import is_table, refuse_other_tools, start_of, tool_of
from evalsite.corpus.readers.unc import is_coco, is_unc, read_layout
from evalsite.corpus.readers.unread_formats import refuse_unread
from evalsite.corpus.records import BOX_CONVENTIONS, PLACEHOLDERS, Reading, ReadOptions
from evalsite.errors import InputError


class Format(NamedTuple):
    title: str
    suits: Callable[[Path], bool]
    """Whether a file or folder is in this format. It answers False for one that is not there."""
    read: Callable[[Path, ReadOptions, Sequence[Path]], Reading]
    """Its last argument is where to look for pictures."""
    takes: tuple[str, ...] = ()
    """The options that it reads. Any other is refused, so that none is ignored unseen."""


def _coco(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    return Reading(read_coco(path, options.scheme))


# The first that suits is chosen.
FORMATS = {
    "unc": Format("the UNC layout", is_unc, read_layout, ("scheme", "split")),
    "grefcoco": Format("gRefCOCO", is_grefcoco, read_grefcoco, ("scheme",)),
    "berkeley": Format("Berkeley's ReferIt files", is_berkeley, read_berkeley),
    "mdetr": Format("MDETR's files", is_mdetr, read_mdetr, ("split", "part")),
    "coco": Format("COCO objects", is_coco, _coco, ("scheme",)),
    "parquet": Format("parquet files", is_parquet, read_parquet, ("split",)),
    "table": Format(
        "a table of your own pictures",
        is_table,
        read_own,
        ("boxes", "split", "text_column", "encoding", "placeholders"),
    ),
}


def format_of(path: Path) -> str | None:
    return next((name for name, each in FORMATS.items() if each.suits(path)), None)


def read_dataset(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    for option, known in (("format", FORMATS), ("boxes", BOX_CONVENTIONS), ("placeholders", PLACEHOLDERS)):
        if (value := getattr(options, option)) not in (None, *known):
            raise InputError("There is no ", Option(option), f" {value}. Choose from: {', '.join(known)}.")
    try:
        return _read_as(
            FORMATS[options.format or format_of(path) or _last_resort(path)], path, options, folders
        )
    except InputError:
        # Only now, so that a file that can be read is never refused for its resemblance to another.
        refuse_other_tools([path])
        raise


def _read_as(chosen: Format, path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    for option, value in options._asdict().items():
        if value is not None and option not in ("format", *chosen.takes):
            named = {"scheme": SCHEME, "part": PART}.get(option, Option(option))
            raise InputError(f"{path}: ", named, f" {value} does not apply to {chosen.title}. Leave it out.")
    return chosen.read(path, options, folders)


def _last_resort(path: Path) -> str:
    """The UNC reader explains a missing path and a folder with nothing usable."""
    if os.path.isfile(path):  # noqa: PTH113
        if path.match("refs(*).p"):
            raise InputError(f"{path}: give the folder that holds both this file and instances.json.")
        refuse_unread(path, start_of(path))
        raise InputError(
            f"{path}: this is not a kind of file that holds a dataset. Give a dataset's folder or "
            "zip, a .json or .parquet file, or a table; or name its ",
            Option("format"),
            f": {', '.join(FORMATS)}.",
        )
    near = sorted(path.glob("*")) if os.path.isdir(path) else []  # noqa: PTH112
    readable = (each for each in near[:1000] if not tool_of(each))
    if inside := [str(each) for each in readable if each.suffix.lower() == ".zip" or format_of(each)]:
        raise InputError(
            f"{path}: this folder is not itself a dataset. Did you mean {' or '.join(inside[:8])}?"
        )
    refuse_other_tools(chain(near, path.glob("*/*"), path.glob("*/*/*")) if near else [])
    return "unc"
