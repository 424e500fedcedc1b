"""A draft's page, and what can be done to it there."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from analysis.messages import on_page
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.drafts.designs import delete_draft, design_from, outline_of
from evalsite.console.kinds import design_types
from evalsite.console.pages import attachment, errors_flashed, subject_named
from evalsite.crowd.changes import unread_in
from evalsite.crowd.design_file import file_text
from evalsite.crowd.languages.designs import has_built_in_consent
from evalsite.crowd.models import Subject
from evalsite.errors import InputError
from evalsite.jobs.tasks.open_draft import OPENED, open_or_queue, opening_job

DraftView = Callable[[HttpRequest, Subject], HttpResponse]


def of_draft(view: DraftView) -> Callable[..., HttpResponse]:
    """Give the view the draft that the address names, for researchers and only until it is opened."""

    @researchers_only
    @wraps(view)
    def named(request: HttpRequest, name: str) -> HttpResponse:
        subject = subject_named(name)
        if subject.state == Subject.State.DRAFT:
            return view(request, subject)
        if request.method == "POST":
            messages.error(request, "Nothing was changed: it has been opened, so it is frozen.")
        return redirect("overview", subject.name)

    return named


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    draft = subject_named(name)
    if draft.state != Subject.State.DRAFT:
        return redirect("overview", draft.name)
    of_task = design_types()[draft.design["task"]]
    context = {"study": draft, "preset": of_task.preset, "opening": opening_job(draft)}
    template = f"console/kinds/{draft.noun}/draft.html"
    try:
        needs, notes, exhibits = outline_of(draft)
    except InputError as error:
        return render(request, template, context | {"fault": on_page(error)})
    found = {
        "needs": [(f"{count:,}", what, detail) for count, what, detail in needs if count],
        "notes": list(map(on_page, notes)),
        "mentioning": sum(bool(each.mentions) for each in exhibits),
        "flagged": sum(bool(each.flags) for each in exhibits),
        "unread": len(unread_in(draft, exhibits)),
        "replacements": sum(each.replaces for each in exhibits),
        "has_built_in_consent": has_built_in_consent(design_from(draft.design)),
    }
    return render(request, template, context | found)


@require_safe
def file(request: HttpRequest, name: str) -> HttpResponse:
    text = file_text(design_from(subject_named(name).labelled_design))
    return attachment(text, f"{name}.toml", "application/toml; charset=utf-8")


@require_POST
@of_draft
def freeze(request: HttpRequest, draft: Subject) -> HttpResponse:
    with errors_flashed(request):
        if job := open_or_queue(draft, reverse("overview", args=[draft.name])):
            return redirect("job", job.pk)
        messages.success(request, OPENED)
        return redirect("overview", draft.name)
    return redirect("draft", draft.name)


@require_POST
@of_draft
def delete(request: HttpRequest, draft: Subject) -> HttpResponse:
    with errors_flashed(request):
        delete_draft(draft)
        messages.success(request, f"The draft {draft.name} is deleted.")
    return redirect("studies")
