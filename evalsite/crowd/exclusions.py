"""Deciding whose work counts. The work itself, points and codes are never touched."""

from django.utils import timezone

from analysis.messages import Remedy
from evalsite.audit.log import record
from evalsite.crowd.models import Member, Subject
from evalsite.crowd.names import pseudonym
from evalsite.crowd.subjects import changing, find, kind_of
from evalsite.errors import InputError


def exclude_member(subject_name: str, name: str, reason: str) -> int:
    """Stop counting somebody's work, and reopen its places. Returns how many pieces of work it was."""
    if not reason.strip():
        raise InputError("An exclusion needs a reason.")
    with changing(find(subject_name)) as subject:
        member, kind = _find_member(subject, name), kind_of(subject)
        if member.erased:
            raise InputError(
                f"{name} withdrew and had their {kind.work} erased, so there is nothing to exclude."
            )
        if member.excluded:
            raise InputError(f"{name} is excluded already. To give another reason, reinstate them first.")
        record(subject_name, f"Excluded {name}: {reason.strip()}")
        count = kind.exclude(member, reason.strip())
    kind.decide(subject)
    return count


def reinstate_member(subject_name: str, name: str) -> int:
    """Revoke an exclusion. Returns how many pieces of work count again: those whose places are still free."""
    with changing(find(subject_name)) as subject:
        member = _find_member(subject, name)
        if not member.excluded:
            raise InputError(f"{name} is not excluded.")
        record(subject_name, f"Reinstated {name}.")
        member.exclusions.filter(revoked_at=None).update(revoked_at=timezone.now())
        count = kind_of(subject).reinstate(member)
    kind_of(subject).decide(subject)
    return count


def reopening_refills(subject: Subject, name: str) -> bool:
    """Say whether it is closed, and reopening it would have an excluded member's work done again."""
    is_closed = subject.state == Subject.State.CLOSED
    return is_closed and kind_of(subject).is_replaceable(_find_member(subject, name))


def exclusions_of(subject: Subject) -> dict[str, str]:
    """Give the reason for each exclusion in force, by pseudonym."""
    excluded = subject.members.filter(exclusions__isnull=False, exclusions__revoked_at=None)
    rows = excluded.order_by("number").values_list("number", "exclusions__reason")
    return {pseudonym(number, subject.simulated): reason for number, reason in rows}


def _find_member(subject: Subject, name: str) -> Member:
    digits, noun = "".join(filter(str.isdecimal, name))[:9], subject.member_noun
    member: Member | None = subject.members.filter(number=int(digits or 0)).first()
    if member and pseudonym(member.number, subject.simulated) == name:
        return member
    listing = Remedy(f"`{subject.noun} {noun}s`", "The Workers tab")
    raise InputError(f"There is no {noun} {name!r} in {subject.name!r}. ", listing, " lists them.")
