"""What the command and the console say after an import."""

from analysis.imported.record import Imported
from analysis.studies.record import SIMULATED
from evalsite.judgments.models import Import
from evalsite.plurals import counted


def record_of(stored: Import) -> Imported:
    return Imported(stored.name, stored.digest, stored.facts, stored.judgments)


def summary(stored: Import, changed: bool) -> str:
    counts = stored.facts["counts"]
    judgments, items, systems, workers = (
        counted(counts[f"{what}s"], what) for what in ("judgment", "item", "system", "worker")
    )
    start = f"Imported {stored.name!r}:" if changed else f"Nothing changed: {stored.name!r} already has these"
    record = record_of(stored)
    said = f"{start} {judgments} of {items} and {systems}, by {workers}. {record.omissions()}"
    return f"{said} {SIMULATED}" if record.simulated else said
