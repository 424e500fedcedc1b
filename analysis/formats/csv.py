"""The unrounded numbers as one rectangle, with what a reader must know repeated on each row."""

from analysis.spreadsheet import csv_bytes
from analysis.tables import Table


def to_csv(table: Table) -> bytes:
    about = {
        "signature": table.signature,
        "warnings": " ".join(table.warnings),
        "notes": " ".join(table.notes),
    }
    frame = table.data.copy()
    for column, text in about.items():
        # A study may have a question of the same name.
        while column in frame:
            column = f"table_{column}"
        frame[column] = text
    return csv_bytes(frame)
