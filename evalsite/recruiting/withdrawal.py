"""Somebody who came through a posting, or by the plain link, takes back their consent."""

from evalsite.database import writing
from evalsite.game import withdrawal as game_withdrawal
from evalsite.game.models import Player
from evalsite.recruiting import budget, visits
from evalsite.recruiting.models import Submission
from evalsite.recruiting.subjects import member_of
from evalsite.studies import withdrawal


def withdraw(token: str, erase: bool) -> None:
    """Forget who this was. The ledger keeps the assignment's id, by which finished work is still paid."""
    with writing():
        member = member_of(token)
        if visit := getattr(member, "visit", None):
            visits.note_finishes(budget.locked(visit.posting))
            visit.refresh_from_db()
            visit.withdrawn, visit.person = True, ""
            visit.code = (member if isinstance(member, Player) else member.assignments.latest("number")).code
            # Otherwise the answers stay linked until the service has said whether they may count.
            if erase or (visit.confirmed and visit.finished_at) or not visit.posting.endpoint:
                visits.unlink(visit, counts=not erase)
            visit.save()
            Submission.objects.filter(visit=visit).update(worker_id="")
        if isinstance(member, Player):
            game_withdrawal.withdraw(member, erase=erase)
        else:
            withdrawal.withdraw(member, erase=erase)
