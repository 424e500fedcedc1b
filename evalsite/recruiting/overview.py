"""A posting's state, its workers and its ledger as plain rows. None holds a worker's id unless asked."""

from collections import Counter
from typing import Any

from django.db.models import QuerySet

from evalsite.crowd.subjects import find
from evalsite.recruiting import budget, failures, ledger, owed, refusals, review, totals, wages
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_class

Row = dict[str, Any]

NOT_YET_DOWN = "The stop has not reached the service, so workers can still come. Stop it on its site too."
HALTS = {
    Posting.Halt.BY_HAND: "Somebody paused it on {0}'s own site. Resume it only if they meant it to go on.",
    Posting.Halt.UNCLEAR: (
        "{0} pauses a study that filled and then lost a submission, but somebody may also have paused it "
        "there. If nobody did, resume it."
    ),
}
UNRECORDED = (
    "{0} {1} was approved before Refstudy recorded payments by hand. It counts as paid, though it may not "
    "be: check your own records, and then mark it as paid."
)


def state_of(posting: Posting) -> str:
    if not posting.entries.filter(kind=Entry.Kind.PUBLISH, state=Entry.State.DONE).exists():
        return "not published"
    if posting.stopped:
        return "stopped"
    if posting.halt:
        return f"paused on {service_class(posting.service).title}"
    return "paused" if posting.paused else "listed" if posting.listed else "taken or expired"


def why_halted(posting: Posting) -> str:
    """Explain a pause that only a person can lift, or return "" if there is none."""
    if posting.stopped or not posting.halt:
        return ""
    return HALTS[Posting.Halt(posting.halt)].format(service_class(posting.service).title)


def status_of(posting: Posting) -> Row:
    submissions = review.submissions_of(posting.subject.name).filter(posting=posting)
    spent, unrecorded = totals.spent_on(posting), owed.sum_unmarked(posting, owed=False)
    troubles = {entry: failures.described(entry) for entry in failures.troubled([posting])}
    stops = posting.entries.filter(kind=Entry.Kind.STOP, state__in=ledger.OPEN)
    is_stop_stuck = posting.endpoint and (stops if posting.problem else stops.exclude(error="")).exists()
    return {
        "posting": posting.pk,
        "service": posting.service,
        "endpoint": posting.endpoint,
        "rehearsal": posting.is_rehearsal,
        "state": state_of(posting),
        "halt": None if posting.stopped else posting.halt or None,
        "link": posting.task_url if not posting.endpoint else None,
        "places": budget.places_of(posting),
        "in_progress": posting.in_progress,
        "submissions": dict(Counter(submissions.values_list("status", flat=True))),
        "undecided": review.undecided(submissions).count(),
        "currency": posting.offer.currency,
        "reward": posting.reward,
        "budget": posting.budget,
        "paid": spent.paid,
        "owed": spent.owed,
        "unrecorded": unrecorded,
        "committed": spent.committed,
        "left": spent.budget - spent.committed,
        "hourly_wage": wages.summary_of(wages.wages_of(submissions).values()),
        "under_way": posting.entries.filter(state__in=ledger.OPEN).count(),
        "synced_at": posting.synced_at,
        "notices": {
            "halt": why_halted(posting),
            "unrecorded": UNRECORDED.format(unrecorded, spent.currency) if unrecorded else "",
        },
        "problems": [
            *filter(None, [NOT_YET_DOWN if is_stop_stuck else "", posting.problem]),
            *troubles.values(),
        ],
        "failed": {entry.key: text for entry, text in troubles.items() if entry.state == Entry.State.FAILED},
    }


def workers_of(name: str, *, ids: bool = False) -> list[Row]:
    return list(rows_of(review.submissions_of(name), ids=ids).values())


def rows_of(submissions: QuerySet[Submission], *, ids: bool = False) -> dict[int, Row]:
    earned, hourly = wages.earnings_of(submissions), wages.wages_of(submissions)
    debts = owed.owed_to(submissions)
    declined = set(refusals.declined(submissions).values_list("pk", flat=True))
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
            "owed": debts[each.pk],
            "declined": each.pk in declined,
        }
        for each in submissions.prefetch_related(
            "visit__participant__exclusions", "visit__player__exclusions"
        )
    }


def entries_of(name: str) -> QuerySet[Entry]:
    """Fetch the ledger with all that is needed to name each entry's worker."""
    entries = Entry.objects.filter(posting__in=find(name).postings.all())
    return entries.select_related("submission__visit__participant", "submission__visit__player").order_by(
        "id"
    )


def ledger_of(name: str) -> list[Row]:
    currencies = {each.pk: each.offer.currency for each in find(name).postings.all()}
    return [
        {
            "key": entry.key,
            "kind": entry.kind,
            "state": entry.shown_state,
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
            "worker": review.name_of(entry.submission) if entry.submission else None,
            "posting": entry.posting_id,
            "paid_by": entry.paid_by,
            "paid_at": entry.paid_at and entry.paid_at.isoformat(timespec="seconds"),
        }
        for entry in entries_of(name)
    ]


def csv_of(rows: list[Row]) -> bytes:
    import pandas as pd

    from analysis.spreadsheet import csv_bytes

    return csv_bytes(pd.DataFrame(rows, dtype=object))
