"""From a game's rounds to its result tables and figures, with no database."""

from analysis.games.folder import write_folder
from analysis.games.record import GameRecord
from analysis.games.report import build_report

__all__ = ["GameRecord", "build_report", "write_folder"]
