"""What recruiting asks of a study or a game and of its members."""

from analysis.power.pace import minutes_with_reading, seconds_for
from evalsite.crowd.kind import Need
from evalsite.crowd.models import Member, Subject
from evalsite.crowd.names import pseudonym
from evalsite.crowd.subjects import kind_of, locked
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import service_class


def expected_minutes(subject: Subject) -> int:
    return minutes_with_reading(kind_of(subject).trials(subject) * seconds_for(subject.design))


def workers_needed(subject: Subject) -> int:
    """Count those who must still finish, with those at work. It errs low."""
    return kind_of(subject).needed(subject)


def need_on(posting: Posting) -> Need | None:
    """Give the workers to offer places to now, and the most in all, while a look may yet stop the study.

    A service fills whatever is on offer within minutes, so it gets one part's places at a time. A plain link
    gets them all, since it would turn people away between parts, and closes by itself at a stop.
    """
    need = kind_of(posting.subject).need(posting.subject)
    if need is None or service_class(posting.service).has_accounts:
        return need
    return need._replace(now=need.at_most)


def name_of(member: Member) -> str:
    return pseudonym(member.number, False)


def was_cut_short(member: Member) -> bool:
    """Say whether an exclusion, even one that was revoked, gave them their code before the work was done."""
    return member.exclusions.exists() and member.stopped_early()


def set_unconfirmed(member: Member, unconfirmed: bool) -> None:
    """Set the mark under the lock of the study or game, whose own transactions save whole rows."""
    locked(member.subject)
    member.unconfirmed = unconfirmed
    member.save(update_fields=["unconfirmed"])
