"""From a study's judgments to its result tables and figures, with no database."""

from analysis.studies.build import build_report
from analysis.studies.folder import read_folder

__all__ = ["build_report", "read_folder"]
