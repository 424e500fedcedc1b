"""Somebody who came through a posting, or by the join link, takes back their consent.

What is to be done is first written as a record, and then done from that record, so that a database which
was restored from before it can be put right in the same way.
"""

from datetime import UTC
from functools import partial

from django.db import transaction

from evalsite.crowd import tokens
from evalsite.crowd.models import Member
from evalsite.crowd.subjects import kind_of, locked, member_with
from evalsite.recruiting import budget, withdrawn_visits
from evalsite.storage.database import withdrawn, writing
from evalsite.storage.locks import Lock
from evalsite.studies.models import Withdrawal


def withdraw(token: str, erase: bool) -> bool:
    """Forget who this was, and say whether their work is erased. A repeat gets the first request's answer.

    The ledger keeps the assignment's id, by which finished work is still paid.
    """
    identity = tokens.identity_in(token)
    with writing():
        transaction.on_commit(partial(withdrawn.send, None))
        if member := _locked_member(identity):
            for each in [*withdrawn_visits.other_sittings(member), member]:
                carry_out(record_of(each, erase), each)
            return erase
        if earlier := Withdrawal.objects.filter(token=tokens.mark_of(identity)).order_by("pk").last():
            return earlier.erase
        raise tokens.unknown()


def _locked_member(identity: str) -> Member | None:
    member = member_with(identity)
    if member is None:
        return None
    lock_for(member)
    # The same request, sent twice, may have had the lock first.
    return member_with(identity)


def lock_for(member: Member) -> None:
    """Take the locks of their postings and their study or game, in the order that a sync takes them."""
    Lock.NAMES.share()
    for posting in member.subject.postings.order_by("pk"):
        budget.locked(posting)
    locked(member.subject)


def mark_of(member: Member) -> str:
    """Name a member in a record. It covers the time, as joining again from a browser gives the same key."""
    return tokens.mark_of(member.key, member.consented_at.astimezone(UTC).isoformat())


def record_of(member: Member, erase: bool) -> Withdrawal:
    token, notes = tokens.mark_of(member.key), withdrawn_visits.notes_on(member)
    return Withdrawal(member=mark_of(member), token=token, erase=erase, visits=notes)


def carry_out(record: Withdrawal, member: Member | None) -> None:
    """Store the record and act on it. A restored database has no `member` if they joined after its backup."""
    record.save()
    withdrawn_visits.forget(record.visits, erase=record.erase)
    if member:
        kind_of(member.subject).withdraw(member, record.erase)
