"""From a study's judgments to its result tables and figures, with no database."""

from typing import Any

from analysis.studies.build import build_report
from analysis.studies.folder import read_folder

__all__ = ["break_down", "build_report", "read_folder"]


def __getattr__(name: str) -> Any:
    """Load `break_down` on use. It reads games and imports too, whose modules import this package."""
    if name != "break_down":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from analysis.studies.subgroups.report import break_down

    return break_down
