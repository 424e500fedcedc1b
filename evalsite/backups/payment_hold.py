"""A restored ledger does not know what was paid or published after its backup, so money waits."""

from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from evalsite.backups.models import Hold
from evalsite.errors import InputError


def hold_everything(taken_at: datetime) -> None:
    Hold.objects.create(taken_at=taken_at, restored_at=timezone.now())


def hold_on(posting: int) -> Hold | None:
    return Hold.objects.filter(Q(posting=None) | Q(posting=posting)).order_by("id").last()


def require_reconciled(posting: int) -> None:
    if hold := hold_on(posting):
        raise InputError(
            f"Paying and publishing are on hold: this is a backup of {hold.taken_at:%Y-%m-%d %H:%M} UTC, "
            "and more may have been done since. Run `refstudy recruit reconcile` on the server."
        )
