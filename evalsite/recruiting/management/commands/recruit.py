import json
import random
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from evalsite.audit.log import current_actor
from evalsite.cli.commands import ActionCommand, confirm, listing
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.recruiting import (
    failures,
    options,
    overview,
    publishing,
    reconcile,
    review,
    status_text,
    syncing,
    totals,
    unlisting,
)
from evalsite.recruiting.confirmations import payments, postings, withholding
from evalsite.recruiting.confirmations.base import Deal, NothingDue
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.offer import Offer
from evalsite.recruiting.services import service_class
from evalsite.recruiting.subjects import find_subject
from marketplace.errors import ServiceError
from marketplace.money import ZERO, to_cents
from marketplace.standin import Fault


class Command(ActionCommand):
    help = "Recruit and pay workers for a study or a game."
    actions = options.ACTIONS

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        options.add_options(actions)
        actions["schedule"].add_argument("--beside-site", action="store_true", help=SUPPRESS)

    def handle(self, **given: Any) -> str:
        try:
            return super().handle(**given)
        except ServiceError as error:
            raise InputError(str(error)) from error

    def quote(self, **given: Any) -> str:
        proposal = _proposal(**given)
        proposal.posting.budget_cents = proposal.posting.budget_cents or to_cents(proposal.cost)
        return status_text.price(proposal)

    def publish(self, name: str, yes: bool, **given: Any) -> str:
        if publishing.open_posting(name):
            raise InputError(f"{name!r} is published already. See `recruit status`, `extend` and `stop`.")
        proposal = _proposal(name, **given)
        print(status_text.price(proposal), flush=True)
        publishing.require_affordable(proposal)
        confirm("Publish it?", yes)
        posting = publishing.publish(proposal, current_actor())
        text = _synced(name)
        if not publishing.open_posting(name):
            raise InputError(f"The service refused it.\n{_status(Posting.objects.get(pk=posting.pk))}")
        return text

    def sync(self, name: str | None, **_: Any) -> str:
        names = [name] if name else sorted({each.subject.name for each in syncing.postings_to_sync()})
        return "\n\n".join(map(_synced, names)) or "There is nothing to sync."

    def status(self, name: str, format: str, **_: Any) -> str:
        if format == "json":
            return json.dumps([overview.status_of(each) for each in _postings(name)], indent=2, default=str)
        together = totals.totals_of(map(totals.spent_on, _postings(name)))
        return "\n\n".join([*map(_status, _postings(name)), *map(status_text.total, together)])

    def workers(self, name: str, format: str, ids: bool, **_: Any) -> str:
        return _rows(overview.workers_of(name, ids=ids), format, "Nobody has submitted yet.")

    def ledger(self, name: str, format: str, **_: Any) -> str:
        return _rows(overview.ledger_of(name), format, "It has not been published.")

    def extend(self, name: str, places: int, yes: bool, **_: Any) -> str:
        return _agree(name, yes, postings.extend, _postings(name)[-1], places)

    def budget(self, name: str, amount: Decimal, yes: bool, **given: Any) -> str:
        if not (fitting := [each for each in _postings(name) if given["posting"] in (None, each.pk)]):
            raise InputError(f"{name!r} has no posting {given['posting']}. `recruit status` lists them.")
        return _agree(name, yes, postings.change_budget, fitting[-1], amount)

    def stop(self, name: str, **_: Any) -> str:
        unlisting.stop_now(_postings(name)[-1], current_actor())
        return _synced(name)

    def resume(self, name: str, yes: bool, **_: Any) -> str:
        return _agree(name, yes, postings.resume, _postings(name)[-1])

    def approve(self, name: str, who: list[str], all: bool, yes: bool, **_: Any) -> str:
        for submission in (chosen := _chosen(name, who, all)):
            review.require_handed_in(submission)
        return _agree(name, yes, payments.approve, chosen, all)

    def reject(self, name: str, who: list[str], reason: str, yes: bool, **_: Any) -> str:
        return _agree(name, yes, withholding.reject, _chosen(name, who, False), False, reason)

    def decline(self, name: str, who: list[str], all: bool, yes: bool, **_: Any) -> str:
        return _agree(name, yes, withholding.decline, _chosen(name, who, all), all)

    def bonus(
        self, name: str, who: list[str], all: bool, amount: Decimal, reason: str, yes: bool, **_: Any
    ) -> str:
        return _agree(name, yes, payments.bonus, _chosen(name, who, all), all, amount, reason)

    def top_up(self, name: str, wage: Decimal, yes: bool, **_: Any) -> str:
        return _agree(name, yes, payments.top_up, wage)

    def mark_paid(self, name: str, who: list[str], all: bool, yes: bool, **_: Any) -> str:
        return _agree(name, yes, payments.mark_paid, _chosen(name, who, all), all)

    def resend(self, name: str, key: str, yes: bool, **_: Any) -> str:
        if not (entry := overview.entries_of(name).filter(key=key, state=Entry.State.UNCERTAIN).last()):
            raise InputError(f"No entry {key!r} is uncertain. `recruit ledger` lists them.")
        return _agree(name, yes, payments.resend, entry)

    def dismiss(self, name: str, keys: list[str], all: bool, **_: Any) -> str:
        if bool(keys) == all:
            raise InputError("Name the entries, or give --all, but not both.")
        chosen = [each for each in failures.dismissible(_postings(name)) if all or each.key in keys]
        if unknown := sorted(set(keys) - {each.key for each in chosen}):
            raise InputError(f"There is no failure of {unknown[0]!r} to dismiss. See `recruit status`.")
        failures.dismiss(chosen, current_actor())
        return f"Dismissed {counted(len(chosen), 'failure')}. The ledger keeps every entry."

    def reconcile(self, yes: bool, **_: Any) -> str:
        return reconcile.reconcile(yes)

    def schedule(self, beside_site: bool, **_: Any) -> None:
        from evalsite.recruiting.schedule import run_schedule

        run_schedule(ends_with_input=beside_site)

    def stand_in(self, service: str, port: int, faults: float, currency: str, **_: Any) -> None:
        kind = service_class(service)
        if currency not in kind.currencies:
            raise InputError(f"{kind.title} pays in {' or '.join(kind.currencies)} only.")
        try:
            standin = kind.stand_in(port, currency)
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on port {port} ({error}). Choose another --port.") from error
        standin.faults = lambda _: random.choice(list(Fault)) if random.random() < faults else None
        with standin:
            print(f"Publish with --service {service} --endpoint {standin.url}")
            print(
                f"Then be a worker at {standin.url}/ (Ctrl+C stops it, and it forgets everything)", flush=True
            )
            threading.Event().wait()


def _proposal(
    name: str, service: str, endpoint: str, budget: Decimal | None, places: int | None, **given: Any
) -> publishing.Proposal:
    terms = {key: given[key] for key in Offer.model_fields if given[key] is not None}
    return publishing.propose(name, service, endpoint, budget or ZERO, places, **terms)


def _postings(name: str) -> list[Posting]:
    if not (found := list(find_subject(name).postings.order_by("id"))):
        raise InputError(f"{name!r} has not been published. See `recruit publish --help`.")
    return found


def _status(posting: Posting) -> str:
    return status_text.status(posting.subject.name, overview.status_of(posting))


def _synced(name: str) -> str:
    due = syncing.due_among(_postings(name))
    for posting in due:
        if not syncing.sync(posting):
            print("Another sync is running. It, or the next, will do this.", file=sys.stderr)
    return "\n\n".join(_status(Posting.objects.get(pk=each.pk)) for each in due)


def _chosen(name: str, who: list[str], everyone: bool) -> QuerySet[Submission]:
    if bool(who) == everyone:
        raise InputError("Name the workers, or give --all, but not both.")
    return review.submissions_of(name).filter(pk__in=[each.pk for each in review.find_submissions(name, who)])


def _agree(name: str, yes: bool, price: Callable[..., Deal], *given: Any) -> str:
    """Show what a step would do, as the console does, and then do it once it is confirmed."""
    subject = find_subject(name)
    try:
        deal = price(subject, *given)
    except NothingDue as nothing:
        return f"{nothing}\n{_synced(name)}"
    print(status_text.terms_of(deal), flush=True)
    if deal.refusal:
        raise InputError(deal.refusal)
    confirm(f"{deal.button}?", yes)
    deal.carry_out()
    before, status = failures.troubles_in(subject), _synced(name)
    return f"{failures.PARTLY if failures.troubles_in(subject) - before else deal.done}\n{status}"


def _rows(rows: list[overview.Row], format: str, empty: str) -> str:
    return overview.csv_of(rows).decode("utf-8-sig") if format == "csv" else listing(rows, format, empty)
