"""What recruiting asks of a study or a game and of its members."""

from analysis.power.pace import minutes_with_reading, seconds_for
from evalsite.crowd.models import Member, Subject
from evalsite.crowd.names import pseudonym
from evalsite.crowd.subjects import kind_of, locked


def expected_minutes(subject: Subject) -> int:
    return minutes_with_reading(kind_of(subject).trials(subject) * seconds_for(subject.design))


def workers_needed(subject: Subject) -> int:
    """Count those who must still finish, with those at work. It errs low."""
    return kind_of(subject).needed(subject)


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
