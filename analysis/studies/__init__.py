"""From a study's judgments to its result tables and figures, with no database."""

from analysis.studies.build import build_report
from analysis.studies.folder import read_folder
from analysis.studies.subgroups.report import break_down

__all__ = ["break_down", "build_report", "read_folder"]
