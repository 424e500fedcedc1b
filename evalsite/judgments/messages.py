"""What the command and the console say after an import."""

from analysis.imported.record import Imported
from analysis.studies.record import SIMULATED
from evalsite.judgments.models import Import
from evalsite.judgments.records import ColumnsRead
from evalsite.plurals import counted


def record_of(stored: Import) -> Imported:
    return Imported(stored.name, stored.digest, stored.facts, stored.judgments)


def summary(stored: Import, changed: bool, columns: ColumnsRead) -> str:
    start = f"Imported {stored.name!r}:" if changed else f"Nothing changed: {stored.name!r} already has these"
    return f"{start} {counts_in(record_of(stored))} {columns_read(columns)}"


def counts_in(record: Imported) -> str:
    """Say how many judgments there are, of what and by whom, and what was left out."""
    judgments, items, systems, workers = (
        counted(record.facts["counts"][f"{what}s"], what) for what in ("judgment", "item", "system", "worker")
    )
    said = f"{judgments} of {items} and {systems}, by {workers}. {record.omissions()}"
    return f"{said} {SIMULATED}" if record.simulated else said


def columns_read(columns: ColumnsRead) -> str:
    """Say which columns were read, and for what."""
    said = (f"{purpose} from {_some(headers)}" for purpose, headers in columns.items() if headers)
    return f"Columns read: {'; '.join(said)}."


def _some(headers: list[str]) -> str:
    return (
        ", ".join(headers) if len(headers) < 5 else f"{headers[0]} to {headers[-1]} ({len(headers)} columns)"
    )
