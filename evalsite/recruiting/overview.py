"""A posting's state, its workers and its ledger as plain rows. None holds a worker's id unless asked."""

from collections import Counter
from typing import Any

from django.db.models import QuerySet

from evalsite.recruiting import budget, ledger, review, subjects, wages
from evalsite.recruiting.models import Entry, Posting, Submission

Row = dict[str, Any]

NOT_YET_DOWN = "The stop has not reached the service, so workers can still come. Stop it on its site too."


def state_of(posting: Posting) -> str:
    if not posting.entries.filter(kind=Entry.Kind.PUBLISH, state=Entry.State.DONE).exists():
        return "not published"
    if posting.stopped:
        return "stopped"
    return "paused" if posting.paused else "listed" if posting.listed else "taken or expired"


def status_of(posting: Posting) -> Row:
    submissions = review.submissions_of(posting.subject.name).filter(posting=posting)
    spending = budget.spending_of(posting)
    troubled = posting.entries.exclude(state=Entry.State.DONE).exclude(error="").order_by("id")
    stops = posting.entries.filter(kind=Entry.Kind.STOP, state__in=ledger.OPEN)
    is_stop_stuck = posting.endpoint and (stops if posting.problem else stops.exclude(error="")).exists()
    return {
        "posting": posting.pk,
        "service": posting.service,
        "endpoint": posting.endpoint,
        "rehearsal": posting.is_rehearsal,
        "state": state_of(posting),
        "link": posting.task_url if not posting.endpoint else None,
        "places": budget.places_of(posting),
        "in_progress": posting.in_progress,
        "submissions": dict(Counter(submissions.values_list("status", flat=True))),
        "undecided": review.undecided(submissions).count(),
        "currency": posting.offer.currency,
        "reward": posting.reward,
        "budget": posting.budget,
        **spending._asdict(),
        "hourly_wage": wages.summary_of(wages.wages_of(submissions).values()),
        "under_way": posting.entries.filter(state__in=ledger.OPEN).count(),
        "synced_at": posting.synced_at,
        "problems": [
            *filter(None, [NOT_YET_DOWN if is_stop_stuck else "", posting.problem]),
            *(f"{e.key} ({e.state}): {e.error}" for e in troubled),
        ],
    }


def workers_of(name: str, *, ids: bool = False) -> list[Row]:
    return list(rows_of(review.submissions_of(name), ids=ids).values())


def rows_of(submissions: QuerySet[Submission], *, ids: bool = False) -> dict[int, Row]:
    earned, hourly = wages.earnings_of(submissions), wages.wages_of(submissions)
    return {
        each.pk: {"worker": review.name_of(each), "submission": each.remote_id}
        | ({"worker_id": each.worker_id} if ids else {})
        | {
            "status": each.status,
            "minutes": (hours := wages.hours_of(each)) and round(float(hours * 60), 1),
            "earned": earned[each.pk],
            "hourly": hourly.get(each.pk),
            "currency": each.posting.offer.currency,
            "note": "no slot was left" if each.visit and each.visit.turned_away else review.doubt_about(each),
        }
        for each in submissions.prefetch_related(
            "visit__participant__exclusions", "visit__player__exclusions"
        )
    }


def ledger_of(name: str) -> list[Row]:
    entries = Entry.objects.filter(posting__in=subjects.find_subject(name).postings.all())
    currencies = {each.pk: each.offer.currency for each in subjects.find_subject(name).postings.all()}
    return [
        {
            "key": entry.key,
            "kind": entry.kind,
            "state": entry.state,
            "submission": entry.submission and entry.submission.remote_id,
            "places": entry.places or None,
            # Places only hold money. Keeping them out of these columns lets the columns be summed.
            "amount": entry.amount if entry.kind in budget.PAYMENTS else None,
            "fee": entry.fee if entry.kind in budget.PAYMENTS else None,
            "held": entry.amount + entry.fee if entry.places else None,
            "currency": currencies[entry.posting_id],
            "by": entry.actor,
            "at": (entry.done_at or entry.created_at).isoformat(timespec="seconds"),
            "reason": entry.reason,
            "error": entry.error,
        }
        for entry in entries.select_related("submission").order_by("id")
    ]
