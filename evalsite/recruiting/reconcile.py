"""After a restore: writing into the ledger what the services did since the backup, and lifting the hold."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from django.db.models import Sum
from django.utils import timezone

from evalsite.audit.log import current_actor, record
from evalsite.backups.keys import require_sites_key
from evalsite.backups.models import Hold
from evalsite.backups.payment_hold import hold_on
from evalsite.cli.commands import confirm
from evalsite.errors import InputError
from evalsite.recruiting import budget, ledger, overview, places, review, status_text, syncing
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_of
from evalsite.recruiting.visits import LAPSED
from evalsite.storage.database import writing
from marketplace.errors import ServiceError
from marketplace.money import to_cents

Kind, State = Entry.Kind, Entry.State

FOUND = {"state": State.DONE, "error": "", "actor": "found on the service after a restore"}
CHECKS = """\
Before payments go on, make sure of these:
- The installation that was backed up stopped for good at least an hour ago. Two of them would both pay.
- On each service's site, you have stopped and paid whatever was published after {:%Y-%m-%d %H:%M} UTC.
  Refstudy cannot know of it, nor of what you paid by hand for a plain link."""


def reconcile(yes: bool) -> str:
    """Read the services and lift the hold, but for postings whose service cannot be read.

    What is learnt stays, whether or not the researcher confirms.
    """
    if (latest := Hold.objects.order_by("id").last()) is None:
        return "Nothing is on hold."
    require_sites_key()
    held = [each for each in Posting.objects.order_by("id") if hold_on(each.pk)]
    unread = _read_services(held)
    settled = latest.restored_at + ledger.SETTLING
    if timezone.now() < settled and any(each.endpoint and not each.is_rehearsal for each in held):
        raise InputError(f"A service can show a payment late. Run this again after {settled:%H:%M} UTC.")
    print(CHECKS.format(latest.taken_at), flush=True)
    confirm("Let payments go on?", yes)
    if not yes:
        # The question may have sent someone off to stop the old installation, which paid on meanwhile.
        unread = _read_services(
            list(Posting.objects.filter(pk__in=[each.pk for each in held]).order_by("id"))
        )
    with writing():
        Hold.objects.all().delete()
        for key in unread:
            Hold.objects.create(posting=key, taken_at=latest.taken_at, restored_at=latest.restored_at)
        Posting.objects.filter(pk__in=[each.pk for each in held]).exclude(pk__in=unread).update(problem="")
        record("", "Reconciled the ledger after a restore.")
    return "Paying and publishing go on" + (", except where a service could not be read." if unread else ".")


def _read_services(held: list[Posting]) -> list[int]:
    """Read each posting's service and print what was found. Returns those that could not be read."""
    unread = []
    for posting in held:
        try:
            lines = list(_learn(posting)) if posting.endpoint else []
        except (ServiceError, InputError) as error:
            lines = [f"The service could not be read, so this posting stays on hold. {error}"]
            unread.append(posting.pk)
        facts: overview.Row = overview.status_of(Posting.objects.get(pk=posting.pk)) | {"problems": []}
        print(status_text.status(posting.subject.name, facts), *lines, "", sep="\n")
    return unread


def _learn(posting: Posting) -> Iterator[str]:
    service = service_of(posting)
    books = service.books()
    snapshot = service.sync() if books.places else None
    with writing():
        fresh = budget.locked(posting)
        added = _learn_places(fresh, books.places)
        # It may have been stopped on purpose, and a sync would list it again to replace the lost answers.
        was_on = not fresh.stopped and (fresh.listed or fresh.paused or added)
        ends = bool(snapshot and not snapshot.listed and was_on)
        if snapshot:
            is_down = fresh.entries.filter(kind=Kind.STOP, state=State.DONE).exists()
            syncing.store(fresh, snapshot, is_down)
        if ends:
            places.stop(fresh, current_actor())
    if added:
        yield f"Places that were added after the backup: {added:,}."
    if ends:
        yield "It is no longer listed, so it is now stopped. Publish again if you need more workers."
    bonuses = sum(
        _learn_bonuses(submission, amount, count, service.bonus_fee(amount))
        for submission in posting.submissions.order_by("id")
        for amount, count in Counter(books.bonuses_of(submission)).items()
    )
    if bonuses:
        yield f"Bonuses that were paid after the backup: {bonuses:,}."


def _learn_places(posting: Posting, shown: int) -> int:
    entries = posting.entries.filter(kind__in=budget.PLACES).order_by("id")
    added = left = shown - int(entries.filter(state=State.DONE).aggregate(n=Sum("places", default=0))["n"])
    if added <= 0:
        return 0
    for entry in entries.filter(state__in=ledger.OPEN):
        if entry.places <= left:
            ledger.finish(entry)
            left -= entry.places
        else:
            entries.filter(pk=entry.pk).update(state=State.FAILED, error="Overtaken after the backup.")
    if left:
        first = entries[0]
        sums = {name: getattr(first, name) * left // first.places for name in ("amount_cents", "fee_cents")}
        _write(posting, f"extend:{shown}", kind=Kind.EXTEND, places=left, **sums)
    return added


def _learn_bonuses(submission: Submission, amount: Decimal, shown: int, fee: Decimal) -> int:
    """Write the bonuses that the ledger lacks. They are told by amount, as some services show no more."""
    with writing():
        posting = budget.locked(submission.posting)
        alike = submission.entries.filter(kind=Kind.BONUS, amount_cents=to_cents(amount)).order_by("id")
        known = alike.filter(state=State.DONE).count()
        for number in range(known, shown):
            if entry := alike.filter(state__in=ledger.OPEN).first():
                ledger.finish(entry)
                continue
            keys = [review.found_key(submission, amount), f"{review.found_key(submission, amount)}:{number}"]
            if submission.status in LAPSED and amount == posting.reward:
                keys.insert(0, f"pay:{submission.pk}")
            key = next(each for each in keys if not budget.standing(posting).filter(key=each).exists())
            sums = {"amount_cents": to_cents(amount), "fee_cents": to_cents(fee)}
            _write(posting, key, kind=Kind.BONUS, submission=submission, **sums)
    return max(0, shown - known)


def _write(posting: Posting, key: str, **fields: object) -> None:
    """Write a finished entry whatever the budget, since the money has gone."""
    posting.entries.update_or_create(key=key, defaults={**FOUND, **fields, "done_at": timezone.now()})
