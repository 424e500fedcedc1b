"""Postings, submissions and the ledger. Analysts get the sums alone: all else can hold a service's ids."""

import time
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from evalsite.audit.log import current_actor
from evalsite.console.pages import attachment, paged
from evalsite.console.roles import is_researcher, researchers_only
from evalsite.console.running.subjects import of_opened
from evalsite.console.running.wording import reworded
from evalsite.recruiting import overview, places, publishing, review, syncing
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services import service_class
from evalsite.recruiting.subjects import Subject

SENDING_SECONDS = 10
"""What a request has not sent by then is left to the schedule."""


@require_safe
@of_opened
def page(request: HttpRequest, subject: Subject) -> HttpResponse:
    postings = [_status(each, is_researcher(request)) for each in subject.postings.order_by("-id")]
    context: dict[str, Any] = {"study": subject, "postings": postings}
    if is_researcher(request):
        submissions = review.submissions_of(subject.name)
        awaited = set(review.undecided(submissions).values_list("id", flat=True))
        keys = sorted(submissions.values_list("id", flat=True), key=lambda key: key not in awaited)
        shown = paged(request, keys)
        rows = overview.rows_of(submissions.filter(pk__in=list(shown)), ids=True)
        current = publishing.open_posting(subject.name)
        context |= {
            "page": shown,
            "rows": [rows[key] | {"key": key, "is_awaited": key in awaited} for key in shown],
            "awaited": len(awaited),
            "current": current and current.pk,
        }
    return render(request, "console/running/pay.html", context)


def _status(posting: Posting, in_full: bool) -> overview.Row:
    facts = overview.status_of(posting) | {"title": service_class(posting.service).title}
    if not in_full:
        return facts | {"problems": [], "link": None, "endpoint": ""}
    return facts | {"problems": list(map(reworded, facts["problems"]))}


def sync_briefly(request: HttpRequest, subject: Subject) -> bool:
    """Whether it went well. The page shows what did not."""
    postings, deadline = list(subject.postings.order_by("id")), time.monotonic() + SENDING_SECONDS
    due = syncing.due_among(postings)[::-1] if postings else []
    if not all([syncing.sync(each, deadline - time.monotonic()) for each in due]):  # noqa: C419
        messages.info(request, "Another sync is running. It, or the next, will tell the service.")
        return False
    return not subject.postings.filter(pk__in=[each.pk for each in due]).exclude(problem="").exists()


@require_POST
@of_opened
def sync(request: HttpRequest, subject: Subject) -> HttpResponse:
    if sync_briefly(request, subject):
        messages.success(request, "Synced.")
    return redirect("pay", subject.name)


@require_POST
@of_opened
def stop(request: HttpRequest, subject: Subject) -> HttpResponse:
    # By number, so that a form sent again cannot stop a later posting.
    for posting in subject.postings.filter(stopped=False):
        if str(posting.pk) == request.POST.get("posting"):
            places.stop(posting, current_actor())
            messages.success(
                request, "Recruiting is stopped. Those who hold a place can finish, and are paid."
            )
            sync_briefly(request, subject)
    return redirect("pay", subject.name)


@researchers_only
@require_safe
@of_opened
def ledger(request: HttpRequest, subject: Subject) -> HttpResponse:
    entries = Entry.objects.filter(posting__in=subject.postings.all()).select_related("posting", "submission")
    context = {"study": subject, "page": paged(request, entries.order_by("-id"), 100)}
    return render(request, "console/running/ledger.html", context)


@researchers_only
@require_safe
@of_opened
def table(request: HttpRequest, subject: Subject, what: str) -> HttpResponse:
    import pandas as pd

    from analysis.spreadsheet import csv_bytes

    rows = overview.ledger_of(subject.name) if what == "ledger" else overview.workers_of(subject.name)
    content = csv_bytes(pd.DataFrame(rows, dtype=object))
    return attachment(content, f"{subject.name}-{what}.csv", "text/csv; charset=utf-8")
