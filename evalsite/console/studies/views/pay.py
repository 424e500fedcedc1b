"""Postings, submissions and the ledger. Analysts get the sums alone: all else can hold a service's ids."""

import time
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from analysis.messages import on_page
from evalsite.audit.log import current_actor
from evalsite.console.accounts.roles import is_researcher, researchers_only
from evalsite.console.pages import attachment, of_opened, paged
from evalsite.crowd.models import Subject
from evalsite.recruiting import failures, overview, owed, publishing, review, syncing, totals, unlisting
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import service_class
from evalsite.recruiting.visits import LAPSED

SENDING_SECONDS = 10
"""What a request has not sent by then is left to the schedule."""


@require_safe
@of_opened
def page(request: HttpRequest, subject: Subject) -> HttpResponse:
    postings = list(subject.postings.order_by("-id"))
    context: dict[str, Any] = {
        "study": subject,
        "postings": [_status(each, is_researcher(request)) for each in postings],
        "totals": totals.totals_of(map(totals.spent_on, postings)) if len(postings) > 1 else [],
    }
    if is_researcher(request):
        submissions = review.submissions_of(subject.name)
        awaited = set(review.undecided(submissions).values_list("id", flat=True))
        first = awaited | owed.owed_to(submissions).keys()
        keys = sorted(submissions.values_list("id", flat=True), key=lambda key: key not in first)
        shown = paged(request, keys)
        rows = overview.rows_of(submissions.filter(pk__in=list(shown)), ids=True)
        current = publishing.open_posting(subject.name)
        context |= {
            "page": shown,
            "rows": [rows[key] | {"key": key, "is_awaited": key in awaited} for key in shown],
            "awaited": len(awaited),
            "has_lapsed": submissions.filter(status__in=LAPSED).exists(),
            "has_link": any(map(owed.is_paid_by_hand, postings)),
            "has_service": not all(map(owed.is_paid_by_hand, postings)),
            "current": current and current.pk,
        }
    return render(request, "console/studies/pay.html", context)


def _status(posting: Posting, in_full: bool) -> overview.Row:
    facts: overview.Row = overview.status_of(posting) | {"title": service_class(posting.service).title}
    if not in_full:
        return facts | {"problems": [], "failed": {}, "link": None, "endpoint": ""}
    keys = {text: key for key, text in facts["failed"].items()}
    return facts | {"problems": [(on_page(text), keys.get(text)) for text in facts["problems"]]}


def sync_briefly(request: HttpRequest, subject: Subject) -> bool:
    """Sync the postings that are due, and say whether it went well. The page shows what did not."""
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
            unlisting.stop_now(posting, current_actor())
            messages.success(
                request, "Recruiting is stopped. Those who hold a place can finish, and are paid."
            )
            sync_briefly(request, subject)
    return redirect("pay", subject.name)


@require_POST
@of_opened
def dismiss(request: HttpRequest, subject: Subject) -> HttpResponse:
    postings = [each for each in subject.postings.all() if str(each.pk) == request.POST.get("posting")]
    keys = request.POST.getlist("entry")
    failures.dismiss([each for each in failures.dismissible(postings) if each.key in keys], current_actor())
    return redirect("pay", subject.name)


@researchers_only
@require_safe
@of_opened
def ledger(request: HttpRequest, subject: Subject) -> HttpResponse:
    shown = paged(request, overview.entries_of(subject.name).select_related("posting").reverse(), 100)
    postings = list(subject.postings.all())
    context = {
        "study": subject,
        "page": shown,
        "rows": [(entry, review.name_of(entry.submission) if entry.submission else "") for entry in shown],
        "has_link": any(map(owed.is_paid_by_hand, postings)),
        "has_several": len(postings) > 1,
    }
    return render(request, "console/studies/ledger.html", context)


@researchers_only
@require_safe
@of_opened
def table(request: HttpRequest, subject: Subject, what: str) -> HttpResponse:
    rows = overview.ledger_of(subject.name) if what == "ledger" else overview.workers_of(subject.name)
    return attachment(overview.csv_of(rows), f"{subject.name}-{what}.csv", "text/csv; charset=utf-8")
