"""What the exports of Qualtrics and jsPsych hold besides judgments."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from analysis.messages import Option
from evalsite.corpus import limits
from evalsite.corpus.readers.headers import places_of, plain
from evalsite.corpus.readers.tables import Row, Sheet
from evalsite.errors import InputError
from evalsite.judgments.cells import is_blank
from evalsite.judgments.choices import choices_in
from evalsite.judgments.numbered import Columns, Slot
from evalsite.judgments.records import Found, Options

RESPONSES = ("response", "responses")
"""Where jsPsych's survey plugins put a trial's answers, as one JSON object."""


def is_qualtrics(sheet: Sheet) -> bool:
    """Qualtrics heads each column again, with its question."""
    return plain(sheet.rows[0].raw("ResponseId")) == "response_id"


def data_rows(sheet: Sheet) -> list[Row]:
    """Give the rows under the header, without the one or two further headers of Qualtrics."""
    if not is_qualtrics(sheet):
        return sheet.rows
    return [row for row in sheet.rows[1:] if "ImportId" not in row.text("ResponseId")]


def slots_in(path: Path, sheet: Sheet, options: Options) -> list[Slot]:
    """Find the named columns, among the answers inside jsPsych's responses too."""
    return Columns(path, opened(sheet).header).slots(options)


def require_readable(path: Path, sheet: Sheet, options: Options) -> None:
    """Refuse a Qualtrics export that lacks the named columns, before any question about its other ones."""
    advice = (
        " A wide Qualtrics export is read only if columns name each answer's item and system, as item1 and "
        "system1 do for fluency1. Otherwise reshape it to a row for each judgment."
    )
    if not options.item:
        raise InputError(f"{path}: say which column names the item (", Option("item"), ").", advice)
    try:
        if not choices_in(Columns(path, sheet.header), options):
            slots_in(path, sheet, options)
    except InputError as error:
        raise InputError(*error.args, advice, field=error.field) from error


def trial_rows(sheet: Sheet, shown: set[str], found: Found) -> Iterator[Row]:
    """Leave out and count Qualtrics' previews, and the screens of jsPsych with no item or system `shown`."""
    has_previews, has_screens = is_qualtrics(sheet), _is_jspsych(sheet)
    for row in data_rows(opened(sheet)):
        if has_previews and row.text("DistributionChannel") in ("preview", "test"):
            found.left_out["previews"] += 1
        elif has_screens and all(is_blank(row, name) for name in shown):
            found.left_out["not_trials"] += 1
        else:
            yield row


def _is_jspsych(sheet: Sheet) -> bool:
    return all(places_of([name], sheet.header) for name in ("trial_type", "trial_index"))


def opened(sheet: Sheet) -> Sheet:
    """Give each answer in a cell such as `{"Q0": 3}` a column of its own, such as `response.Q0`."""
    if not _is_jspsych(sheet):
        return sheet
    answers = [_answers_in(row) for row in sheet.rows]
    names = dict.fromkeys(name for each in answers for name in each)
    added = [name for name in names if plain(name) not in sheet.rows[0].columns][: limits.COLUMNS]
    width = len(sheet.header)
    columns = {**sheet.rows[0].columns, **{plain(name): at for at, name in enumerate(added, width)}}
    rows = [
        replace(row, columns=columns, cells=[*[*row.cells, *[""] * width][:width], *map(each.get, added)])
        for row, each in zip(sheet.rows, answers, strict=True)
    ]
    return replace(sheet, header=sheet.header + added, rows=rows)


def _answers_in(row: Row) -> dict[str, Any]:
    for column in RESPONSES:
        # Any other response, such as a key or a button's number, stays as it is.
        with suppress(ValueError, TypeError, RecursionError):
            if isinstance(answers := json.loads(row.raw(column)), dict):
                return {f"{column}.{name}": value for name, value in answers.items()}
    return {}
