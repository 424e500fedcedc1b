"""Choosing the reader for a dataset, from what its files hold."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from evalsite.corpus.readers.own import is_table, read_own
from evalsite.corpus.readers.parquet import is_parquet, read_parquet
from evalsite.corpus.readers.unc import read_unc
from evalsite.corpus.records import BOX_CONVENTIONS, Reading, ReadOptions
from evalsite.errors import InputError


class Format(NamedTuple):
    title: str
    suits: Callable[[Path], bool]
    """Whether a file or folder is in this format. It answers False for one that is not there."""
    read: Callable[[Path, ReadOptions, Sequence[Path]], Reading]
    """Its last argument is where to look for pictures."""
    takes: tuple[str, ...] = ()
    """The options that it reads. Any other is refused, so that none is ignored unseen."""


def _unc(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    return Reading(read_unc(path, options.scheme))


# The first that suits is chosen.
FORMATS = {
    "parquet": Format("parquet files", is_parquet, read_parquet, ("split",)),
    "table": Format("a table of your own pictures", is_table, read_own, ("boxes", "split")),
    "unc": Format("the UNC layout", lambda _: False, _unc, ("scheme",)),
}


def format_of(path: Path) -> str | None:
    return next((name for name, each in FORMATS.items() if each.suits(path)), None)


def read_dataset(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    for option, known in (("format", FORMATS), ("boxes", BOX_CONVENTIONS)):
        if (value := getattr(options, option)) not in (None, *known):
            raise InputError(f"There is no --{option} {value}. Choose from: {', '.join(known)}.")
    chosen = FORMATS[options.format or format_of(path) or "unc"]
    for option, value in options._asdict().items():
        if value is not None and option not in ("format", *chosen.takes):
            raise InputError(f"{path}: --{option} {value} does not apply to {chosen.title}. Leave it out.")
    return chosen.read(path, options, folders)
