"""Every command loads the URLs, so the analysis is imported only once a page needs it."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from evalsite.console.importing.form import JudgmentsForm
from evalsite.console.pages import named, sent_with
from evalsite.console.reading.layout import by_measure
from evalsite.console.results import download, report_file, report_page
from evalsite.console.roles import researchers_only
from evalsite.errors import InputError
from evalsite.jobs.transfers import room
from evalsite.judgments.importing import import_judgments
from evalsite.judgments.models import Import

if TYPE_CHECKING:
    from analysis.studies import Report


@researchers_only
def upload(request: HttpRequest) -> HttpResponse:
    from evalsite.judgments.wording import summary

    form = JudgmentsForm(*sent_with(request))
    if form.is_valid():
        given = form.cleaned_data
        # The file has workers' ids, so it does not outlive the request.
        with TemporaryDirectory() as one, TemporaryDirectory() as other:
            options = form.options(given["true_boxes_file"] and _saved(given["true_boxes_file"], other))
            try:
                done = import_judgments(
                    given["name"], _saved(given["file"], one), options, replace=given["replace"]
                )
            except InputError as error:
                form.add_error(None, str(error).replace(one + os.sep, "").replace(other + os.sep, ""))
            else:
                messages.success(request, summary(*done))
                return redirect("import-report", given["name"])
    return render(request, "console/importing/upload.html", {"form": form, "room": room()})


def _saved(upload: Any, folder: str) -> Path:
    path = Path(folder, upload.name)
    path.write_bytes(upload.read())
    return path


def _results(name: str) -> tuple[Import, "Report"]:
    from evalsite.reports.imported import kept_report

    stored = named(Import.objects.defer("judgments"), name)
    return stored, kept_report(stored)


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    stored, report = _results(name)
    findings = by_measure(report.findings, [each["name"] for each in stored.facts["measures"]], lambda _: "")
    context = {"study": stored, "rules": "", "file_route": "import-report-file", "findings": findings}
    tables = [(table, table.groups()) for table in report.tables.values()]
    return report_page(request, report, "console/importing/report.html", context | {"tables": tables})


@require_safe
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    return report_file(_results(name)[1], f"{name}-imported", part, format)


@require_safe
def folder(request: HttpRequest, name: str) -> HttpResponse:
    from evalsite.reports.imported import import_zip

    stored, report = _results(name)
    return download(import_zip(stored), report, f"{name}-imported", "zip")
