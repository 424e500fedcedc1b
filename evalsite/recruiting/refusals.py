"""Which work a person has refused to pay for, and whether they can still change their mind."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_class
from evalsite.recruiting.visits import LAPSED

REVERSIBLE = timedelta(days=30)
"""For how long after the submission a crowd service lets a rejection be reversed, if it does at all."""


def declined(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Keep the declined work, unless the service has taken it up again and so would pay for it by itself."""
    return submissions.filter(declined=True, status__in=LAPSED)


def rejected(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Keep the work that was rejected, here or on the service's site, or whose rejection is on its way."""
    asked = Entry.objects.filter(kind=Entry.Kind.REJECT).exclude(state=Entry.State.FAILED)
    return submissions.filter(Q(status=Submission.Status.REJECTED) | Q(pk__in=asked.values("submission")))


def rejected_for_good(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    theirs = rejected(submissions)
    postings = Posting.objects.filter(pk__in=theirs.values("posting"))
    too_old = Q(
        posting__in=[each for each in postings if service_class(each.service).has_accounts],
        submitted_at__lt=timezone.now() - REVERSIBLE,
    )
    return theirs.filter(Q(posting__in=list(filter(is_final_on, postings))) | too_old)


def is_final_on(posting: Posting) -> bool:
    """Whether a rejection is final at once, which it is where its place goes to another worker."""
    return not service_class(posting.service).keeps_rejected_places
