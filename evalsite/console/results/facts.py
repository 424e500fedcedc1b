"""Gathering the facts for a write-up. Only the console may read both results and recruiting."""

from analysis.writeup.build import write_up
from analysis.writeup.document import WriteUp
from analysis.writeup.facts import Facts, Recruitment
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kind_of
from evalsite.recruiting import review, wages
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_class
from evalsite.reports.cache import kept_results


def write_up_of(subject: Subject) -> WriteUp:
    results, people, kind = kept_results(subject), subject.members, kind_of(subject)
    published = subject.postings.filter(entries__kind=Entry.Kind.PUBLISH, entries__state=Entry.State.DONE)
    facts = Facts(
        design=subject.labelled_design,
        summary=results.report.summary,
        origins=subject.labelled_origins,
        joined=people.count(),
        counted=results.judged().rows["worker"].nunique(),
        erased=people.filter(erased=True).count(),
        withdrew=people.filter(withdrew=True, erased=False).count(),
        withdrew_excluded=people.filter(withdrew=True, excluded=True).count(),
        silent=kind.silent(subject).filter(withdrew=False).count(),
        excluded=people.filter(excluded=True).count(),
        rules=kind.rules(subject),
        postings=[_recruitment(posting) for posting in published.distinct().order_by("pk")],
    )
    return write_up(facts)


def _recruitment(posting: Posting) -> Recruitment:
    service = service_class(posting.service)
    submissions = review.submissions_of(posting.subject.name).filter(posting=posting)
    return Recruitment(
        service=service.title,
        pays=service.has_accounts,
        rehearsal=posting.is_rehearsal or service(posting).is_sandbox,
        offer=posting.offer.model_dump(),
        approved=submissions.filter(status=Submission.Status.APPROVED).count(),
        rejected=submissions.filter(status=Submission.Status.REJECTED).count(),
        undecided=submissions.filter(status=Submission.Status.SUBMITTED).count(),
        wage=wages.summary_of(wages.wages_of(submissions).values()),
    )
