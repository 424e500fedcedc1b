"""The `judgments.csv` that Refstudy exports, alone or with those of other studies joined below it.

Its pseudonyms hold only within a study, a row counts for every system behind its stimulus, and it says
whether people made it.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from analysis.imported.record import Imported
from analysis.messages import Option
from analysis.studies.measures import Measure
from analysis.studies.system_names import split_names
from analysis.tasks import results_of
from evalsite.corpus.readers.headers import plain
from evalsite.corpus.readers.tables import Row, Sheet
from evalsite.errors import InputError
from evalsite.judgments.cells import WORKER, checked_label, label, texts_in
from evalsite.judgments.records import RATING, Answer, Found, Options

PSEUDONYM = re.compile(r"(w|simulated-)[0-9]{4,}")
UNREADABLE = (OSError, ValueError, LookupError, TypeError)
PAPER_BETTER = {"rating_main_aspects": "low"}
"""Without the design, the paper's one reversed question still points the way that it always does."""
ONE_WAVE = (
    "Only the earliest wave of an extended study is read, since a test on pooled waves would not be valid. "
    "To import another wave, keep just its rows."
)
USUAL = {"item": ("ref_id", "item"), "system": ("systems", "system"), "split": ("split",), "text": ("text",)}


def is_export(sheet: Sheet) -> bool:
    first = sheet.rows[0]
    is_ours = (first.has("systems") and first.has("ref_id")) or first.raw("source") == "IMPORTED"
    return is_ours and first.has("stimulus") and bool(PSEUDONYM.fullmatch(first.text(WORKER).strip()))


def require_counted(path: Path, sheet: Sheet) -> None:
    if "reason" in map(plain, sheet.header):
        raise InputError(f"{path}: these are the answers that do not count. Import judgments.csv instead.")


def with_defaults(path: Path, sheet: Sheet, options: Options) -> Options:
    """Fill in the usual columns, and the ratings' scales and directions if the design is beside the file."""
    header = list(map(plain, sheet.header))
    usual: dict[str, Any] = {
        key: getattr(options, key) or next((name for name in names if name in header), "")
        for key, names in USUAL.items()
    }
    if options.one_system:
        usual["system"] = ""
    measures, rated = _measures_beside(path), [name for name in header if name.startswith("rating_")]
    rated = [name for name in rated if name not in _unmeasured_beside(path)]
    if not (options.ratings or options.box):
        usual["ratings"] = ["hit"] * ("hit" in header) + rated
        if set(rated) - {each.column for each in measures}:
            raise InputError(
                f"{path}: its study.json or import.json is not beside it, so name the columns to compare (",
                RATING,
                "), with their ",
                Option("scale"),
                " and ",
                Option("better"),
                f". It has: {', '.join(usual['ratings'])}.",
                field="ratings",
            )
    return replace(
        options,
        **usual,
        known_scales={each.column: f"{each.scale[0]}-{each.scale[1]}" for each in measures},
        known_better=PAPER_BETTER | {each.column: each.better for each in measures},
    )


def _measures_beside(path: Path) -> list[Measure]:
    with suppress(*UNREADABLE):
        design = json.loads(path.with_name("study.json").read_bytes())["design"]
        return results_of(design).rated
    with suppress(*UNREADABLE):
        return Imported("", "", json.loads(path.with_name("import.json").read_bytes()), []).measures
    return []


def _unmeasured_beside(path: Path) -> set[str]:
    """Name the columns of the questions whose answers are no ratings, such as categories."""
    with suppress(*UNREADABLE):
        design = json.loads(path.with_name("study.json").read_bytes())["design"]
        return {each.column for each in results_of(design).questions if not each.measure}
    return set()


def counted_rows(path: Path, sheet: Sheet, found: Found) -> list[Row]:
    """Give the rows that one wave's own report counts, and note whether it was simulated or had looks."""
    rows = list(_joined(sheet))
    kinds = {_is_true(row, "simulated", False) or row.text(WORKER).startswith("simulated-") for row in rows}
    if len(kinds) > 1:
        raise InputError(
            f"{path}: it has both simulated workers and people, who never mix. Import them apart."
        )
    found.simulated = kinds == {True}
    first = _first_waves(rows)
    found.had_looks = any(row.has("after_last_look") and _wave(row) == 1 for row in rows)
    reasons = [_reason_to_leave(row, first[row.text("study")]) for row in rows]
    found.notes += [ONE_WAVE] * ("later_waves" in reasons)
    found.left_out.update(filter(None, reasons))
    return [row for row, reason in zip(rows, reasons, strict=True) if not reason]


def _wave(row: Row) -> float:
    return row.value("wave") if row.has("wave") else 1


def _first_waves(rows: list[Row]) -> dict[str, float]:
    """Give the earliest wave that the file has of each study."""
    first: dict[str, float] = {}
    for row in rows:
        first[row.text("study")] = min(_wave(row), first.get(row.text("study"), math.inf))
    return first


def _reason_to_leave(row: Row, wave: float) -> str:
    applies = {
        "later_waves": _wave(row) > wave,
        "after_last_look": _is_true(row, "after_last_look", False),
        "repeats": _is_true(row, "repeat", False),
        "not_fully_judged": not _is_true(row, "fully_judged", True),
    }
    return next(filter(applies.get, applies), "")


def _joined(sheet: Sheet) -> Iterator[Row]:
    """Skip the headers of further files, which must be the same and be of other studies."""
    header, targets = list(map(plain, sheet.header)), dict[tuple[str, str], str]()
    for row in sheet.rows:
        if "stimulus" in (cells := list(map(plain, row.cells))) and "worker" in cells:
            if list(filter(None, cells)) != list(filter(None, header)):
                raise row.fault("another file begins here, and its columns differ from the first one's")
            continue
        stimulus, target = (row.text("study"), row.id("stimulus")), row.text("ref_id")
        if targets.setdefault(stimulus, target) != target:
            raise row.fault("this seems to be another study of the same name. Give it its own under study")
        yield row


def answers_in(row: Row, options: Options) -> Iterator[Answer]:
    """Yield an answer for each system behind the row's stimulus, with no ratings yet."""
    study, picture = row.text("study"), row.text("image_id") or row.text("picture")
    systems = unescaped(row.id(options.system)) if options.system else label(row, "")
    for system in split_names(systems) if plain(options.system) == "systems" else [systems]:
        yield Answer(
            row.number,
            unescaped(label(row, options.split)),
            unescaped(row.id(options.item)),
            checked_label(row, options.system, system),
            json.dumps([study, row.id(WORKER)]),
            stimulus=json.dumps([study, row.id("stimulus")]),
            picture=unescaped(picture),
            texts=texts_in(row, options.text),
        )


def _is_true(row: Row, column: str, default: bool) -> bool:
    word = str(row.raw(column)).strip().casefold()
    if word not in ("", "true", "1", "false", "0"):
        raise row.fault(f"{column} should be True or False (found {word[:40]!r})")
    return word in ("true", "1") if word else default


def unescaped(text: str) -> str:
    """Remove the apostrophe that an export puts before whatever looks like a formula."""
    return text.removeprefix("'")
