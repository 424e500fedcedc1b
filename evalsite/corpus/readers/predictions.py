"""UNC's form for a system's outputs: {"predictions": [{"ref_id", "sent"}]}."""

from pathlib import Path

from typing_extensions import TypedDict

from evalsite.corpus.readers.files import load_json
from evalsite.corpus.readers.rows import Id, Text, table_in
from evalsite.corpus.records import OutputRecord
from evalsite.errors import InputError

EXPECTED = '{"predictions": [{"ref_id": 47, "sent": "man in black"}, ...]}'


class Prediction(TypedDict):
    ref_id: Id
    sent: Text


def read_predictions(path: Path) -> list[OutputRecord]:
    table = table_in(load_json(path), path, "predictions", "ref_id", EXPECTED)
    if not table.rows:
        raise InputError(f'{path}: the list of "predictions" is empty.')
    return [OutputRecord(row["ref_id"], row["sent"]) for _, row in table.checked(Prediction)]
