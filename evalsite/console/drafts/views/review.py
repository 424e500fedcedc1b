"""Reading a draft's stimuli, and dropping some. Ticks travel from page to page in the address."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from evalsite.audit.log import record
from evalsite.console.drafts import dropping
from evalsite.console.drafts.designs import outline_of
from evalsite.console.drafts.views.draft import of_draft
from evalsite.console.kinds import pages_of
from evalsite.console.pages import errors_flashed, paged
from evalsite.crowd.changes import changed_in, marks_of, note_shown, unread_in
from evalsite.crowd.models import Subject
from evalsite.crowd.review import Exhibit
from evalsite.errors import InputError
from evalsite.storage.caches import key_of
from evalsite.storage.database import writing

PAGE = 24


@of_draft
def review(request: HttpRequest, draft: Subject) -> HttpResponse:
    if request.method == "POST":
        return _act(request, draft)
    try:
        exhibits = outline_of(draft).exhibits
    except InputError:
        return redirect("draft", draft.name)
    changed = {each.key for each in changed_in(draft, exhibits)}
    exhibits.sort(
        key=lambda each: (not each.flags, not each.mentions, each.key not in changed, not each.replaces)
    )
    page = paged(request, exhibits, PAGE)
    note_shown(draft, exhibits, list(page))
    unread = unread_in(draft, exhibits)
    ticked = {each.name for each in exhibits}.intersection(request.GET.getlist("drop"))
    context = {
        "study": draft,
        "page": page,
        "cards": with_objects(draft, list(page)),
        "flagged": sum(bool(each.flags) for each in exhibits),
        "dropped": draft.design.get("dropped", []),
        "ticked": ticked,
        "elsewhere": sorted(ticked - {each.name for each in page}),
        "changed": changed,
        "unread": len(unread),
        "unread_page": unread and exhibits.index(unread[0]) // PAGE + 1,
        "version": _version_of(exhibits),
    }
    return render(request, "console/drafts/review.html", context)


def with_objects(draft: Subject, exhibits: list[Exhibit]) -> list[dict[str, Any]]:
    things = pages_of(draft).objects([each.key for each in exhibits])
    return [
        {"exhibit": each, "thing": things[each.key], "boxes": [("target", things[each.key].box)]}
        for each in exhibits
    ]


def _version_of(exhibits: list[Exhibit]) -> str:
    return key_of(sorted(marks_of(exhibits)))


def _act(request: HttpRequest, draft: Subject) -> HttpResponse:
    """Turn the page or change the draft, and keep the ticks that have not been acted on."""
    action, ticked = request.POST.get("action"), request.POST.getlist("drop")
    if "page" not in request.POST:
        with errors_flashed(request):
            if action == "restore":
                said = dropping.put_back(draft, request.POST.getlist("restore"))
            elif action == "flagged":
                said = dropping.drop(draft, {each.name for each in outline_of(draft).exhibits if each.flags})
            elif action == "accept":
                said = _accept(draft, request.POST.get("version"))
            else:
                said, ticked = dropping.drop(draft, set(ticked), whole_pictures=action == "pictures"), []
            messages.success(request, said)
    page = request.POST.get("page") or request.GET.get("page", "1")
    query = urlencode({"page": page, "drop": ticked}, doseq=True)
    return redirect(f"{reverse('draft-review', args=[draft.name])}?{query}")


def _accept(draft: Subject, version: str | None) -> str:
    exhibits = outline_of(draft).exhibits
    if version != _version_of(exhibits):
        raise InputError("The draft has changed again since that page was shown, so nothing was accepted.")
    said = f"Accepted changed targets without a review: {len(unread_in(draft, exhibits)):,}."
    with writing():
        note_shown(draft, exhibits, exhibits)
        record(draft.name, said)
    return said
