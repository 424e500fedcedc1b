"""Uploading judgments. Every command loads the URLs, so the analysis is imported only once it is needed."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalsite.console.accounts.roles import researchers_only
from evalsite.console.imports.forms import JudgmentsForm
from evalsite.console.pages import errors_shown, sent_with
from evalsite.corpus.uploaded import without_folders
from evalsite.errors import InputError
from evalsite.jobs.transfers import room


@researchers_only
def upload(request: HttpRequest) -> HttpResponse:
    from evalsite.judgments.messages import summary
    from evalsite.judgments.store import import_judgments

    form = JudgmentsForm(*sent_with(request))
    if form.is_valid():
        given = form.cleaned_data
        # The file has workers' ids, so it does not outlive the request.
        with errors_shown(form), TemporaryDirectory() as one, TemporaryDirectory() as other:
            options = form.options(given["true_boxes_file"] and _saved(given["true_boxes_file"], other))
            try:
                done = import_judgments(
                    given["name"], _saved(given["file"], one), options, replace=given["replace"]
                )
            except InputError as error:
                raise InputError(
                    without_folders(error, [Path(one), Path(other)]), field=error.field
                ) from error
            messages.success(request, summary(*done))
            return redirect("import-report", given["name"])
    return render(request, "console/imports/upload.html", {"form": form, "room": room()})


def _saved(upload: Any, folder: str) -> Path:
    path = Path(folder, upload.name)
    path.write_bytes(upload.read())
    return path
