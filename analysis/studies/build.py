from analysis.studies.locate import locate_report
from analysis.studies.rate_set import rate_set_report
from analysis.studies.record import Record
from analysis.studies.report import Report

REPORTS = {"locate": locate_report, "rate-set": rate_set_report}


def build_report(
    record: Record, *, hit: str | None = None, iou: float | None = None, quorum: int | None = None
) -> Report:
    """The study's results. A rule other than the frozen one gives a labelled sensitivity check."""
    return report_as_ruled(record.under(hit=hit, iou=iou, quorum=quorum))


def report_as_ruled(record: Record) -> Report:
    """Under the rules that `Record.under` gave it."""
    return REPORTS[record.design["task"]](record)
