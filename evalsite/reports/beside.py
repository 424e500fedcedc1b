"""Reading two studies, each stored here or exported, to show them side by side."""

import os
from pathlib import Path

from analysis.replication.report import SideBySide, side_by_side
from analysis.replication.sides import NotComparable, Side
from analysis.studies import build_report, read_folder
from evalsite.corpus.archives import as_folder
from evalsite.corpus.export_folder import writing_to
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from evalsite.reports.cache import kept_results
from evalsite.studies.models import Study
from evalsite.studies.replication.package import export_in
from evalsite.studies.study_file import parse_design
from evalsite.studies.tasks import task_of

SUMMARY = "side-by-side.json"
DAMAGE = (InputError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What reading and analysing an export raise if its files are not as Refstudy wrote them."""


def side_named(name: str) -> Side:
    """Read the study of this name, or else the export at this path."""
    if not Study.objects.filter(name=name).exists() and ("/" in name or os.path.lexists(name)):
        return exported(Path(name))
    return stored(find(name, Study))


def stored(study: Study) -> Side:
    study.require_opened()
    results = kept_results(study)
    return Side(
        study.name, results.data.record, results.report.first_wave, task_of(study.design).model_dump()
    )


def exported(path: Path) -> Side:
    """Work an export's results out again from its judgments, so that both studies get the same methods."""
    with as_folder(path) as given:
        folder = export_in(given)
        try:
            record = read_folder(folder)
            design = parse_design(record.design)
            side = Side(
                design.name, record, build_report(record).first_wave, design.model_dump(), is_export=True
            )
            side.require_whole()
            return side
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read ({error.strerror}).") from error
        except KeyError as error:
            raise InputError(f"{folder}: this export is damaged, since it lacks {error}.") from error
        except DAMAGE as error:
            raise InputError(f"{folder}: this export cannot be read: {error}") from error


def compared(first: Side, second: Side) -> SideBySide:
    try:
        return side_by_side(first, second)
    except NotComparable as error:
        raise InputError(str(error)) from error


def write(report: SideBySide, folder: Path) -> None:
    with writing_to(folder):
        report.write(folder / SUMMARY, ["beside_gaps", "beside_other_gaps"])
