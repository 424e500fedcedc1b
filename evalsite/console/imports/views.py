"""The pages of imported judgments. They import the analysis on use, since every command loads the URLs."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from analysis.messages import on_page
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.imports.forms import JudgmentsForm
from evalsite.console.pages import named, sent_with
from evalsite.console.results.layout import Layout
from evalsite.console.results.subjects import of_one_moment, results_of
from evalsite.console.results.views.report import download, report_part, results_page
from evalsite.corpus.uploaded import without_folders
from evalsite.errors import InputError
from evalsite.jobs.transfers import room
from evalsite.judgments.models import Import


@researchers_only
def upload(request: HttpRequest) -> HttpResponse:
    from evalsite.judgments.messages import summary
    from evalsite.judgments.store import import_judgments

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
                form.add_error(None, on_page(without_folders(error, [Path(one), Path(other)]), form.labels()))
            else:
                messages.success(request, summary(*done))
                return redirect("import-report", given["name"])
    return render(request, "console/imports/upload.html", {"form": form, "room": room()})


def _saved(upload: Any, folder: str) -> Path:
    path = Path(folder, upload.name)
    path.write_bytes(upload.read())
    return path


def _layout(request: HttpRequest, name: str) -> Layout:
    stored = named(Import.objects.defer("judgments"), name)
    return Layout(stored, results_of(request, stored), "import-report")


@require_safe
@of_one_moment
def page(request: HttpRequest, name: str) -> HttpResponse:
    return results_page(request, _layout(request, name), "console/imports/report.html")


@require_safe
@of_one_moment
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    return report_part(request, _layout(request, name), part, format)


@require_safe
@of_one_moment
def folder(request: HttpRequest, name: str) -> HttpResponse:
    from evalsite.reports.downloads import export_zip

    layout = _layout(request, name)
    return download(export_zip(layout.subject, layout.results), layout.report, layout.stem, "zip")
