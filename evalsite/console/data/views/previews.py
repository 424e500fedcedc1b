"""The page of an upload that has not been stored: its preview or its question, and what to do next."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from analysis.messages import Option
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.data.forms import UploadForm
from evalsite.console.data.upload_kinds import KINDS
from evalsite.console.data.views.uploads import preview_request
from evalsite.console.pages import errors_shown
from evalsite.errors import InputError
from evalsite.jobs import uploads
from evalsite.jobs.models import Job


@researchers_only
@never_cache
def preview(request: HttpRequest, key: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=key, kind=Job.Kind.PREVIEW_UPLOAD)
    asked, action = job.arguments, request.POST.get("action")
    if action in ("discard", "other-files") and uploads.discard(job):
        messages.success(request, "The upload was discarded, and nothing was stored.")
        return redirect(asked["back" if action == "other-files" else "form"])
    if later := uploads.successor(job):
        if action and later.kind == Job.Kind.PREVIEW_UPLOAD:
            messages.warning(request, "This upload was previewed again since, so nothing was done.")
        return _page_of(later)
    kind, result = KINDS[asked["kind"]], uploads.result_of(job)
    context = {"job": job, "noun": kind.noun, "result": result}
    if result is not None:
        form = kind.form.with_kept_files(request.POST if action else asked["answers"], asked["sent"])
        if action and form.is_valid():
            return _page_of(_next_step(request, job, form, "question" not in result) or job)
        form.hide_files()
        if not action and "question" in result:
            _ask(form, result)
        context["form"] = form
    return render(request, "console/data/preview.html", context)


def _next_step(request: HttpRequest, job: Job, form: UploadForm, was_read: bool) -> Job | None:
    """Store the upload if that was asked for and its answers are those previewed, or else preview it."""
    if request.POST["action"] == "store":
        if was_read and form.answers() == job.arguments["answers"]:
            return _store(job)
        messages.warning(request, "The answers have changed, so nothing was stored. Check the new preview.")
    return uploads.follow(job, Job.Kind.PREVIEW_UPLOAD, *preview_request(job.arguments, form))


def _store(job: Job) -> Job | None:
    kind, asked = KINDS[job.arguments["kind"]], dict(job.arguments)
    asked["next"] = kind.destination(asked)
    if not any(asked["sent"].values()):
        # A folder on the server stays where it is, so its import can be retried.
        del asked["upload"]
    return uploads.follow(job, asked["kind"], f"Import {kind.subject.format_map(asked)}", asked)


def _ask(form: UploadForm, result: dict[str, Any]) -> None:
    """Put a reader's question beside the field that answers it."""
    parts = (part if isinstance(part, str) else Option(*part) for part in result["question"])
    with errors_shown(form):
        raise InputError(*parts, field=result["field"])


def _page_of(job: Job) -> HttpResponse:
    return redirect("upload" if job.kind == Job.Kind.PREVIEW_UPLOAD else "job", job.pk)
