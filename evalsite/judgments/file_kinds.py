"""Telling the kinds of file apart."""

from pathlib import Path

from analysis.messages import Option
from evalsite.corpus.readers import grids
from evalsite.corpus.readers.headers import NoHeader, find_header, places_of, plain
from evalsite.corpus.readers.tables import Sheet, sheet_of
from evalsite.errors import InputError
from evalsite.judgments import surveys, unnamed
from evalsite.judgments.cells import WORKER
from evalsite.judgments.long_form import read_long_form
from evalsite.judgments.mturk import is_batch, read_batch
from evalsite.judgments.own_choices import has_choices, read_own_choices
from evalsite.judgments.own_export import is_export, require_counted, with_defaults
from evalsite.judgments.records import Found, Options


def read_judgments(path: Path, options: Options, *, ask: bool = True) -> tuple[Found, Options]:
    """Read a file of any kind, and also return the options with whatever the file itself settles.

    Without `ask`, the worker is the most usual of several columns, and unnamed systems are pooled.
    """
    if options.system and options.one_system:
        raise InputError("Give either ", Option("system"), " or ", Option("one_system"), ", not both.")
    content = grids.content_of(path, options.encoding)
    workers = _worker_columns(path, content, options)
    sheet = sheet_of(path, content, {WORKER: workers[:1]})
    if is_export(sheet):
        require_counted(path, sheet)
        if has_choices(sheet):
            return _with_worker(read_own_choices(path, sheet, options), workers), options
        options = with_defaults(path, sheet, options)
    names = [sheet.fields[WORKER], *(_column_of(name, sheet) for name in options.columns)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{path}: the column {twice[0]} is named for two purposes. Give each its own.")
    if surveys.is_qualtrics(sheet):
        surveys.require_readable(path, sheet, options)
    if ask:
        unnamed.require_one_worker(path, sheet, workers)
    if ask and not (options.system or options.one_system):
        unnamed.require_one_system(path, sheet, options)
    found = (
        read_batch(path, sheet, options) if is_batch(sheet) else read_long_form(path, content, sheet, options)
    )
    return _with_worker(found, workers), options


def _with_worker(found: Found, workers: list[str]) -> Found:
    found.columns = {"worker": workers[:1]} | found.columns
    return found


def _worker_columns(path: Path, content: grids.Content, options: Options) -> list[str]:
    names = [options.worker] if options.worker else unnamed.WORKERS + unnamed.TOOLS_WORKERS
    try:
        _, header = find_header(path, grids.grids_in(path, content), {WORKER: names})
    except NoHeader:
        # That error quotes the nearest row, which has a worker's id if the file has no header.
        cause = f"{path}: no header has a column named {' or '.join(names)}. Name the worker's column with "
        raise InputError(cause, Option("worker"), ".") from None
    if workers := unnamed.worker_columns(list(map(str, header)), options):
        return workers
    raise InputError(f"{path}: no column is left to be the worker's. Name one with ", Option("worker"), ".")


def _column_of(name: str, sheet: Sheet) -> str:
    return plain(next((sheet.header[at] for at in places_of([name], sheet.header)), name))
