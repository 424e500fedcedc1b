"""Sorting the submissions that were chosen for approval into those to pay and those to leave out."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from evalsite.errors import InputError
from evalsite.recruiting import refusals, review
from evalsite.recruiting.confirmations.base import NothingDue, named_apart
from evalsite.recruiting.models import Submission
from evalsite.recruiting.visits import LAPSED

PAID = "they are approved already"
WORKING = "they have not handed their work in"
DECLINED = "you declined their work"
FINAL = "they were rejected, and that is final"
REJECTED = "they were rejected"
GAVE_UP = "they returned the task or timed out, with unfinished or excluded work"

ONLY_ON_PURPOSE = (REJECTED, GAVE_UP)
"""These can be paid, but never by being swept along with others."""
HOW = "To pay them all the same, approve them by themselves."


def sort_out(wanted: QuerySet[Submission], are_picked: bool) -> tuple[list[Submission], list[str]]:
    """Return those to pay, and sentences that name the rest. With nobody to pay, raise `InputError`."""
    groups = _by_obstacle(wanted)
    if are_picked and len(groups) == 1 and (only := next(iter(groups))) in ONLY_ON_PURPOSE:
        return groups[only], named_apart({f"They are paid in full, although {only}": groups[only]})
    due = groups.pop("", [])
    left_out = [
        f"{sentence} {HOW}" if why in ONLY_ON_PURPOSE else sentence
        for why, group in groups.items()
        for sentence in named_apart({f"Left out, as {why}": group})
    ]
    if not due:
        error = InputError if are_picked and set(groups) != {PAID} else NothingDue
        raise error(" ".join(["There is nobody to approve.", *left_out]))
    return due, left_out


def _by_obstacle(wanted: QuerySet[Submission]) -> dict[str, list[Submission]]:
    """Group them by the first thing that stands in the way of approval, which is "" if nothing does."""
    barred = {
        PAID: review.paid(wanted),
        WORKING: wanted.filter(status=Submission.Status.WORKING),
        DECLINED: refusals.declined(wanted),
        FINAL: refusals.rejected_for_good(wanted),
        REJECTED: refusals.rejected(wanted),
    }
    obstacles = {
        key: why for why, rows in reversed(barred.items()) for key in rows.values_list("pk", flat=True)
    }
    groups = defaultdict(list)
    for each in wanted.prefetch_related("visit__participant__exclusions", "visit__player__exclusions"):
        gave_up = each.status in LAPSED and review.doubt_about(each)
        groups[obstacles.get(each.pk, GAVE_UP if gave_up else "")].append(each)
    return dict(groups)


def cautions(chosen: Sequence[Submission]) -> list[str]:
    """Name those who are to be paid although there is a doubt about their work, or in an unusual way."""
    groups = defaultdict(list)
    for each in chosen:
        if each.status in LAPSED:
            groups["Among them, returned or timed out, and so paid by a bonus"].append(each)
        elif doubt := review.doubt_about(each):
            groups[f"Among them, {doubt}"].append(each)
    return named_apart(groups)
