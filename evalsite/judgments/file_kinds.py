"""Telling the kinds of file apart."""

from pathlib import Path

from evalsite.corpus.readers.headers import places_of, plain
from evalsite.corpus.readers.tables import Sheet, read_table
from evalsite.errors import InputError
from evalsite.judgments.cells import WORKER
from evalsite.judgments.long_form import read_long_form, worker_names
from evalsite.judgments.mturk import is_batch, read_batch
from evalsite.judgments.own_export import is_export, with_defaults
from evalsite.judgments.records import Found, Options


def read_judgments(path: Path, options: Options) -> tuple[Found, Options]:
    """Also returns the options, with whatever the file itself settles."""
    try:
        sheet = read_table(path, worker_names(options))
    except InputError as error:
        try:
            survey = read_table(path, {"response": ["ResponseId"]})
        except InputError:
            raise error from None
        _refuse_wide(path, survey)
        raise
    _refuse_wide(path, sheet)
    if is_export(sheet):
        options = with_defaults(path, sheet, options)
    names = [sheet.fields[WORKER], *(_column_of(name, sheet) for name in options.columns)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{path}: the column {twice[0]} is named for two purposes. Give each its own.")
    if is_batch(sheet):
        return read_batch(path, sheet, options), options
    return read_long_form(path, sheet.header, options), options


def _column_of(name: str, sheet: Sheet) -> str:
    return plain(next((sheet.header[at] for at in places_of([name], sheet.header)), name))


def _refuse_wide(path: Path, sheet: Sheet) -> None:
    """Qualtrics heads each column twice."""
    if plain(sheet.rows[0].raw("ResponseId")) == "response_id":
        raise InputError(
            f"{path}: this is a wide Qualtrics export, with a column for each item, and does not say which "
            "system made each. Reshape it to a row for each judgment, with columns for item, system, worker "
            "and rating."
        )
