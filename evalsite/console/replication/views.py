"""The page that shows two studies side by side. pandas is imported only once it needs that."""

from base64 import b64encode
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evalsite.console.pages import errors_shown, sent_with
from evalsite.console.replication.forms import BesideExportForm, BesideForm
from evalsite.console.results.responses import download, report_page, zip_of
from evalsite.corpus.uploaded import without_folders
from evalsite.errors import InputError

if TYPE_CHECKING:
    from analysis.replication.sides import Side

TEMPLATE = "console/replication/beside.html"


def side_by_side(request: HttpRequest) -> HttpResponse:
    chosen = BesideForm(request.GET if "second" in request.GET else None, initial=request.GET.dict())
    uploaded = BesideExportForm(*sent_with(request), auto_id="id_upload_%s")
    form, context = uploaded if uploaded.is_bound else chosen, {"form": chosen, "upload": uploaded}
    if form.is_valid():
        with errors_shown(form):
            return _shown(request, form.cleaned_data, context)
    return render(request, TEMPLATE, context, status=400 if form.errors else 200)


def _shown(request: HttpRequest, given: dict[str, Any], context: dict[str, Any]) -> HttpResponse:
    from evalsite.reports import beside

    first = _uploaded(given["export"]) if "export" in given else beside.side_named(given["first"])
    report = beside.compared(first, beside.side_named(given["second"]))
    if given.get("download") or "download" in request.GET:
        return download(zip_of(partial(beside.write, report)), report, "side-by-side", "zip")
    # The figure is part of the page, since an uploaded export is gone once this request ends.
    chart = report.charts["beside"]
    figure = {"chart": chart, "svg": b64encode(chart.render("svg")).decode()}
    return report_page(request, report, TEMPLATE, context | figure)


def _uploaded(file: Any) -> "Side":
    from evalsite.reports import beside

    with TemporaryDirectory() as folder:
        with (path := Path(folder, file.name)).open("wb") as copy:
            copy.writelines(file.chunks())
        try:
            return beside.exported(path)
        except InputError as error:
            raise InputError(without_folders(error, [Path(folder)]), field="export") from error
