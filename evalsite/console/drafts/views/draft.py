"""A draft's page, and what can be done to it there."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from evalsite.console.accounts.roles import researchers_only
from evalsite.console.drafts.designs import delete_draft, design_from, outline_of
from evalsite.console.drafts.presets import presets
from evalsite.console.pages import attachment, errors_flashed, subject_named
from evalsite.crowd.design_file import file_text
from evalsite.errors import InputError
from evalsite.game.models import Game
from evalsite.jobs.tasks.open_draft import OPENED, open_or_queue, opening_job
from evalsite.studies.models import Study

DraftView = Callable[[HttpRequest, Study | Game], HttpResponse]


def of_draft(view: DraftView) -> Callable[..., HttpResponse]:
    """For researchers, and only until the draft is opened."""

    @researchers_only
    @wraps(view)
    def named(request: HttpRequest, name: str) -> HttpResponse:
        subject = subject_named(name)
        if subject.state == Study.State.DRAFT:
            return view(request, subject)
        if request.method == "POST":
            messages.error(request, "Nothing was changed: it has been opened, so it is frozen.")
        return redirect("overview", subject.name)

    return named


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    draft = subject_named(name)
    if draft.state != Study.State.DRAFT:
        return redirect("overview", draft.name)
    context = {
        "study": draft,
        "is_game": isinstance(draft, Game),
        "preset": presets()[draft.design["task"]],
        "opening": opening_job(draft),
    }
    try:
        needs, notes, exhibits = outline_of(draft)
    except InputError as error:
        return render(request, "console/drafts/draft.html", context | {"fault": str(error)})
    found = {
        "needs": [(f"{count:,}", what, detail) for count, what, detail in needs if count],
        "notes": [note.replace(" (run import_dataset again with --images)", "") for note in notes],
        "flagged": sum(bool(each.flags) for each in exhibits),
        "replacements": sum(each.replaces for each in exhibits),
        "has_built_in_consent": draft.design["consent"] == _built_in_consent(draft),
    }
    return render(request, "console/drafts/draft.html", context | found)


def _built_in_consent(draft: Study | Game) -> str:
    return str(type(design_from(draft.design)).model_fields["consent"].default)


@require_safe
def file(request: HttpRequest, name: str) -> HttpResponse:
    text = file_text(design_from(subject_named(name).design))
    return attachment(text, f"{name}.toml", "application/toml; charset=utf-8")


@require_POST
@of_draft
def freeze(request: HttpRequest, draft: Study | Game) -> HttpResponse:
    with errors_flashed(request):
        if job := open_or_queue(draft, reverse("overview", args=[draft.name])):
            return redirect("job", job.pk)
        messages.success(request, OPENED)
        return redirect("overview", draft.name)
    return redirect("draft", draft.name)


@require_POST
@of_draft
def delete(request: HttpRequest, draft: Study | Game) -> HttpResponse:
    with errors_flashed(request):
        delete_draft(draft)
        messages.success(request, f"The draft {draft.name} is deleted.")
    return redirect("studies")
