"""From a study's judgments to its result tables and figures, with no database."""

from analysis.studies.build import build_report
from analysis.studies.folder import read_folder, write_folder
from analysis.studies.record import Record
from analysis.studies.report import Report

__all__ = ["Record", "Report", "build_report", "read_folder", "write_folder"]
