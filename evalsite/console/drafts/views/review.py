"""Reading a draft's stimuli, and dropping some."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from analysis.messages import message_of
from evalsite.console.drafts.designs import design_from, outline_of
from evalsite.console.drafts.views.draft import of_draft
from evalsite.console.kinds import pages_of
from evalsite.console.pages import errors_flashed, paged
from evalsite.crowd.lifecycle import save_draft
from evalsite.crowd.models import Subject
from evalsite.crowd.review import Exhibit
from evalsite.errors import InputError

PAGE = 24


@of_draft
def review(request: HttpRequest, draft: Subject) -> HttpResponse:
    if request.method == "POST":
        with errors_flashed(request):
            messages.success(request, _change(request, draft))
        return redirect("draft-review", draft.name)
    try:
        exhibits = outline_of(draft).exhibits
    except InputError:
        return redirect("draft", draft.name)
    exhibits.sort(key=lambda each: (not each.flags, not each.replaces))
    page = paged(request, exhibits, PAGE)
    context = {
        "study": draft,
        "page": page,
        "cards": _with_objects(draft, list(page)),
        "flagged": sum(bool(each.flags) for each in exhibits),
        "dropped": draft.design.get("dropped", []),
    }
    return render(request, "console/drafts/review.html", context)


def _with_objects(draft: Subject, exhibits: list[Exhibit]) -> list[dict[str, Any]]:
    things = pages_of(draft).objects([each.key for each in exhibits])
    return [
        {"exhibit": each, "thing": things[each.key], "boxes": [("target", things[each.key].box)]}
        for each in exhibits
    ]


def _change(request: HttpRequest, draft: Subject) -> str:
    before, action = set(draft.design.get("dropped", [])), request.POST.get("action")
    if action == "restore":
        chosen = before & set(request.POST.getlist("restore"))
    elif action == "flagged":
        chosen = {each.name for each in outline_of(draft).exhibits if each.flags}
    else:
        chosen = set(request.POST.getlist("drop")) - before
    if not chosen:
        raise InputError("Nothing was ticked, so nothing has changed.")
    try:
        save_draft(design_from(draft.design | {"dropped": list(before ^ chosen)}))
    except InputError as error:
        raise InputError(
            "Nothing has changed, since the draft could no longer be drawn: ", message_of(error)
        ) from error
    if action == "restore":
        return f"Put back {len(chosen):,}."
    if draft.design["targets"] is None:
        return f"Dropped {len(chosen):,}."
    return f"Dropped {len(chosen):,}. Each is replaced by the next in the draw, so read those too."
