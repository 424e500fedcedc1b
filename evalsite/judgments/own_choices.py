"""The choices in a `judgments.csv` that Refstudy exported, from a study or from an import."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from analysis.choices import PREFERENCE, TIE
from analysis.studies.system_names import split_names
from evalsite.corpus.readers.headers import plain
from evalsite.corpus.readers.tables import Row, Sheet
from evalsite.errors import InputError
from evalsite.judgments.cells import WORKER, checked_label, label, texts_in
from evalsite.judgments.own_export import UNREADABLE, counted_rows, unescaped
from evalsite.judgments.records import RATING, Answer, Found, Options

OF_A_STUDY = {"item": ["ref_id"], "systems": ["first_systems", "second_systems"], "choice": ["choice"]}
OF_AN_IMPORT = {"item": ["item"], "systems": ["system", "opponent"], "choice": [PREFERENCE.column]}
SCORES = {"first": 1.0, "second": 0.0, "equal": TIE}
NO_TIES = (
    "Ties of identical texts, which nobody judged, are missing, so gaps may be wider than in the study. They "
    "are read only if this is one study's whole judgments.csv, with its stimuli.csv and study.json beside it."
)


def has_choices(sheet: Sheet) -> bool:
    return bool({"first_systems", "opponent"} & set(map(plain, sheet.header)))


def read_own_choices(path: Path, sheet: Sheet, options: Options) -> Found:
    is_study = "first_systems" in map(plain, sheet.header)
    columns = OF_A_STUDY if is_study else OF_AN_IMPORT
    if (
        options.box
        or options.one_system
        or options.system_before
        or set(options.ratings) - {*columns["choice"]}
    ):
        cause = f"{path}: of an export of choices, only the choices can be imported. Leave out "
        raise InputError(cause, RATING, " and the other columns.", field="ratings")
    found = Found(columns=columns | {"split": [options.split or "split"]})
    rows = counted_rows(path, sheet, found)
    found.answers = [answer for row in rows for answer in _answers(row, found.columns)]
    if is_study:
        ties = _ties_beside(path, rows) if plain(options.split or "split") == "split" else None
        found.answers += ties or []
        found.notes += [NO_TIES] * (ties is None)
    return found


def _answers(row: Row, columns: dict[str, list[str]]) -> Iterator[Answer]:
    """Yield an answer for each pair of systems that met in the row's stimulus."""
    study, (item,), (choice,) = row.text("study"), columns["item"], columns["choice"]
    is_study = choice == "choice"
    score = SCORES.get(row.text(choice).strip().casefold()) if is_study else row.value(choice)
    if score not in SCORES.values():
        raise row.fault(f"{choice} should be {'first, second or equal' if is_study else '1, 0.5 or 0'}")
    names = [unescaped(row.id(name)) for name in columns["systems"]]
    order = -1 if row.has("shown_first") and row.value("shown_first") == 2 else 1
    texts = texts_in(row, "text_1", "text_2")[::order] if {"text_1", "text_2"} <= row.columns.keys() else []
    for first, second in product(*(split_names(each) if is_study else [each] for each in names)):
        yield Answer(
            row.number,
            unescaped(label(row, columns["split"][0])),
            unescaped(row.id(item)),
            checked_label(row, columns["systems"][0], first),
            json.dumps([study, row.id(WORKER)]) if is_study or row.has(WORKER) else "",
            {PREFERENCE.name: score},
            stimulus=json.dumps([study, row.id("stimulus")]),
            picture=unescaped(row.text("image_id") or row.text("picture")),
            opponent=checked_label(row, columns["systems"][1], second),
            texts=texts,
        )


def _ties_beside(path: Path, rows: list[Row]) -> list[Answer] | None:
    """Give the ties that the study's own report counts, if these rows are just those that it counts."""
    from analysis.studies.folder import read_folder

    with suppress(*UNREADABLE):
        record = read_folder(path.parent)
        counted = set(
            zip(*(record.counted[key].astype(str) for key in ("study", "stimulus", "worker")), strict=True)
        )
        if counted == {(unescaped(row.text("study")), row.id("stimulus"), row.id(WORKER)) for row in rows}:
            judged = record.task.judged(record)
            ties = judged[judged["worker"].isna() & (judged["system"] < judged["opponent"])]
            return [
                Answer(
                    0,
                    tie["split"],
                    tie["ref_id"],
                    tie["system"],
                    "",
                    {PREFERENCE.name: TIE},
                    stimulus=f"tie {place}",
                    picture=tie["image_id"],
                    opponent=tie["opponent"],
                    texts=[tie["text"]] * 2,
                )
                for place, tie in enumerate(ties.to_dict("records"))
            ]
    return None
