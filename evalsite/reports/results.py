"""A study's report, for commands and pages alike."""

from typing import Any

from analysis.studies import Report, build_report
from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.studies.models import Study


def report_of(study: Study, *, meteor: bool = False, **rules: Any) -> Report:
    record = collect(study, meteor=meteor).record
    try:
        record.under(**rules)
    except ValueError as error:
        raise InputError(str(error)) from error
    return build_report(record, **rules)
