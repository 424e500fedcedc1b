"""Gathering the facts for a write-up. Only the console may read both results and recruiting."""

from analysis.writeup.facts import Facts, Recruitment
from evalsite.game.design import GameDesign
from evalsite.game.models import Game
from evalsite.recruiting import review, wages
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_class
from evalsite.reports.cache import kept_results
from evalsite.studies.models import Study
from evalsite.studies.rules import rules_in_words
from evalsite.studies.tasks import task_of
from mturk.client import ENDPOINTS


def facts_of(subject: Study | Game) -> Facts:
    results = kept_results(subject)
    people = subject.players if isinstance(subject, Game) else subject.workers
    published = subject.postings.filter(entries__kind=Entry.Kind.PUBLISH, entries__state=Entry.State.DONE)
    return Facts(
        design=subject.design,
        summary=results.report.summary,
        joined=people.count(),
        counted=results.judged.rows["worker"].nunique(),
        erased=people.filter(erased=True).count(),
        withdrew=people.filter(withdrew=True, erased=False).count(),
        withdrew_excluded=people.filter(withdrew=True, excluded=True).count(),
        silent=_without_answers(subject),
        excluded=people.filter(excluded=True).count(),
        rules=_rules(subject),
        postings=[_recruitment(posting) for posting in published.distinct().order_by("pk")],
    )


def _rules(subject: Study | Game) -> list[str]:
    if isinstance(subject, Study):
        return rules_in_words(task_of(subject.design))
    rules = GameDesign.model_validate(subject.design)
    return [f"missing more than {rules.check_misses} of the checks"] * (rules.check_misses < rules.checks)


def _recruitment(posting: Posting) -> Recruitment:
    service = service_class(posting.service)
    submissions = review.submissions_of(posting.subject.name).filter(posting=posting)
    return Recruitment(
        service=service.title,
        pays=service.has_accounts,
        rehearsal=posting.is_rehearsal or posting.endpoint in ("sandbox", ENDPOINTS["sandbox"]),
        offer=posting.offer.model_dump(),
        approved=submissions.filter(status=Submission.Status.APPROVED).count(),
        rejected=submissions.filter(status=Submission.Status.REJECTED).count(),
        undecided=submissions.filter(status=Submission.Status.SUBMITTED).count(),
        wage=wages.summary_of(wages.wages_of(submissions).values()),
    )


def _without_answers(subject: Study | Game) -> int:
    if isinstance(subject, Game):
        return subject.players.filter(withdrew=False, tries=0).count()
    return subject.workers.filter(withdrew=False).exclude(trials__answers__id__gt=0).count()
