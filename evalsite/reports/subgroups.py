"""Breaking down the results of a study, a game or an import, for commands and pages."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from analysis.studies.report import Report
from analysis.studies.subgroups import sources
from analysis.studies.subgroups.groups import ColumnError, offered
from analysis.studies.subgroups.report import breakdown_of
from analysis.studies.subgroups.sources import Source
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.writers.unc import safe_name
from evalsite.crowd.models import Reported
from evalsite.errors import InputError
from evalsite.reports.columns import columns_frame

FOLDER, SUMMARY = "subgroups", "subgroups.json"
TABLES = ("subgroups", "subgroup_comparisons")


class Kind(NamedTuple):
    built_in: tuple[str, ...]
    source: Callable[[Any, Any, Report], Source]
    """Takes the subject, its reporter's data and their report."""


def _of_study(study: Any, data: Any, report: Report) -> Source:
    return sources.of_study(data.record.under(**report.summary["sensitivity_check"] or {}))


def _of_game(game: Any, data: Any, report: Report) -> Source:
    ids = dict(game.targets.exclude(source=None).values_list("object__source_id", "source__source_id"))
    kept = columns_frame(game.dataset, list(ids.values())).set_axis(list(ids))
    return sources.of_game(data.record, report.measures[0], kept)


KINDS = {
    "study": Kind(("category", "distractors", "target_size"), _of_study),
    "game": Kind(("category",), _of_game),
    "import": Kind(("split",), lambda _, data, report: sources.of_import(data, report.measures[0])),
}


def choices_for(subject: Reported) -> list[str]:
    """Name the columns that its results can be broken down by, without reading any judgment."""
    dataset = getattr(subject, "dataset", None)
    return list(offered(KINDS[subject.noun].built_in, dataset.columns if dataset else ()))


def broken_down(subject: Reported, data: Any, report: Report, column: str) -> Report:
    """Break down the `report` that the subject's reporter made of `data`."""
    if not report.summary["splits"]:
        raise InputError(f"{subject.name!r} tests no systems, so it has no results to break down.")
    return by_column(report, KINDS[subject.noun].source(subject, data, report), column)


def by_column(report: Report, source: Source, column: str) -> Report:
    try:
        return breakdown_of(report, source, column)
    except ColumnError as error:
        raise InputError(str(error), field="by") from error


def write_breakdowns(breakdowns: Sequence[Report], export: Path) -> None:
    """Give each a folder in an export. Those of an earlier export go, as they would pass for this one's."""
    with writing_to(export):
        for summary in list(export.glob(f"{FOLDER}/*/{SUMMARY}")):
            for path in [
                summary,
                *(each for name in TABLES for each in summary.parent.glob(f"tables/{name}.*")),
            ]:
                path.unlink()
        for number, each in enumerate(breakdowns, 1):
            folder = export / FOLDER / safe_name(each.summary["column"])
            # Two names can differ only in what a file's name cannot hold.
            folder = folder.with_name(f"{folder.name}-{number}") if (folder / SUMMARY).exists() else folder
            each.write(folder / SUMMARY, ())
