"""Exporting a study, a game or an import to a folder, with any breakdowns."""

from collections.abc import Callable, Sequence
from pathlib import Path

from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import find
from evalsite.reports.kinds import reporter_of
from evalsite.reports.subgroups import FOLDER, broken_down, write_breakdowns


def export_named(
    name: str, out: Path, by: Sequence[str], optional: tuple[str, ...], say: Callable[[str], object]
) -> str:
    """Write the export, and say where it is. `by` names the columns to break the results down by."""
    reporter = reporter_of(find(name, Reported))
    say(f"{reporter.exporting} ...")
    data, breakdowns = reporter.read(optional), []
    if by:
        report = reporter.report(data, {})
        breakdowns = [broken_down(reporter.subject, data, report, each) for each in dict.fromkeys(by)]
    reporter.export(data, out)
    write_breakdowns(breakdowns, out)
    more = f" The subgroups are in {out / FOLDER}." * bool(breakdowns)
    return f"Exported {name!r} to {out}. Its README.md lists the files.{more}"
