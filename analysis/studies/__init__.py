"""From a study's judgments to its result tables."""

from analysis.studies.locate import locate_report
from analysis.studies.record import Record, Report

__all__ = ["Record", "Report", "build_report"]


def build_report(
    record: Record, *, hit: str | None = None, iou: float | None = None, quorum: int | None = None
) -> Report:
    """The study's results. A rule other than the frozen one gives a labelled sensitivity check."""
    return locate_report(record.under(hit=hit, iou=iou, quorum=quorum))
