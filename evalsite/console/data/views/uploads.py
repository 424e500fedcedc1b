"""The upload forms. These views run beside the workers' own, so they only queue the job that reads."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalsite.console.accounts.roles import researchers_only
from evalsite.console.data.forms import UploadForm
from evalsite.console.data.upload_kinds import KINDS
from evalsite.console.pages import sent_with
from evalsite.corpus.models import Dataset
from evalsite.jobs.models import Job
from evalsite.jobs.transfers import keep_upload, room
from evalsite.jobs.uploads import queue_preview


@researchers_only
def dataset(request: HttpRequest) -> HttpResponse:
    return _upload(request, Job.Kind.IMPORT_DATASET)


@researchers_only
def outputs(request: HttpRequest, key: int) -> HttpResponse:
    return _upload_to(request, key, Job.Kind.IMPORT_OUTPUTS)


@researchers_only
def scores(request: HttpRequest, key: int) -> HttpResponse:
    return _upload_to(request, key, Job.Kind.IMPORT_SCORES)


def _upload_to(request: HttpRequest, key: int, kind: str) -> HttpResponse:
    found = get_object_or_404(Dataset, pk=key)
    if not found.targets.exists():
        return redirect("dataset", key)
    about = {"dataset": key, "dataset_name": found.name, "fingerprint": found.fingerprint}
    return _upload(request, kind, **about)


@researchers_only
def judgments(request: HttpRequest) -> HttpResponse:
    return _upload(request, Job.Kind.IMPORT_JUDGMENTS)


@researchers_only
def replica(request: HttpRequest) -> HttpResponse:
    return _upload(request, Job.Kind.REPLICATE)


def _upload(request: HttpRequest, kind: str, **fixed: Any) -> HttpResponse:
    form = KINDS[kind].form(*sent_with(request), initial=_earlier_answers(request, kind))
    if not form.is_valid():
        return render(request, KINDS[kind].template, {"form": form, "room": room(), **fixed})
    key = keep_upload(form.chosen_files(), private=KINDS[kind].private)
    start = fixed | {"kind": kind, "upload": key, "sent": form.file_names(), "form": request.path}
    return redirect("upload", queue_preview(*preview_request(start, form)).pk)


def preview_request(upload: dict[str, Any], form: UploadForm) -> tuple[str, dict[str, Any]]:
    """Give the title and the arguments of the job that previews an upload with this form's answers."""
    kind = KINDS[upload["kind"]]
    asked = upload | kind.arguments(form) | {"answers": form.answers()}
    return f"Preview {kind.subject.format_map(asked)}", asked


def _earlier_answers(request: HttpRequest, kind: str) -> dict[str, Any]:
    """Give the answers of the upload that `?again=` names, or else the name in the address."""
    number = request.GET.get("again", "")
    known = number.isdecimal() and len(number) < 10
    earlier = Job.objects.filter(pk=number, arguments__kind=kind).first() if known else None
    if earlier is None:
        return {"name": request.GET.get("name")}
    # That tick vouched for the earlier files only.
    return {name: value for name, value in earlier.arguments["answers"].items() if name != "confirm"}
