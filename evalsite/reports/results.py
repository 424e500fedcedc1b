"""A study's report, for commands and pages alike."""

from typing import Any

from analysis.studies import Report, build_report
from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.studies.models import Study


def report_of(study: Study, **rules: Any) -> Report:
    record = collect(study).record
    try:
        record.under(**rules)
    except ValueError as error:
        raise InputError(str(error)) from error
    return build_report(record, **rules)
