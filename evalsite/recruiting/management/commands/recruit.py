import json
import random
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.utils.module_loading import import_string

from evalsite.audit.log import current_actor
from evalsite.errors import InputError
from evalsite.recruiting import (
    options,
    overview,
    places,
    publishing,
    restored,
    review,
    syncing,
    wages,
    wording,
)
from evalsite.recruiting.models import Posting, Submission
from evalsite.recruiting.offer import Offer
from evalsite.recruiting.services import service_of
from evalsite.recruiting.subjects import find_subject
from evalsite.terminal import ActionCommand, confirm, listing
from marketplace.errors import ServiceError
from marketplace.money import ZERO, to_cents
from marketplace.standin import Fault

STAND_INS = {"mturk": "mturk.standin.MTurkStandIn", "prolific": "prolific.standin.ProlificStandIn"}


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
        return wording.price(proposal)

    def publish(self, name: str, yes: bool, **given: Any) -> str:
        if publishing.open_posting(name):
            raise InputError(f"{name!r} is published already. See `recruit status`, `extend` and `stop`.")
        proposal = _proposal(name, **given)
        print(wording.price(proposal), flush=True)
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
        return "\n\n".join(map(_status, _postings(name)))

    def workers(self, name: str, format: str, ids: bool, **_: Any) -> str:
        return _rows(overview.workers_of(name, ids=ids), format, "Nobody has submitted yet.")

    def ledger(self, name: str, format: str, **_: Any) -> str:
        return _rows(overview.ledger_of(name), format, "It has not been published.")

    def extend(self, name: str, places: int, yes: bool, **_: Any) -> str:
        proposal = publishing.propose_more(_postings(name)[-1], places)
        print(wording.price(proposal), flush=True)
        publishing.require_affordable(proposal)
        confirm("Add them?", yes)
        publishing.extend(proposal, current_actor())
        return _synced(name)

    def budget(self, name: str, amount: Decimal, yes: bool, **given: Any) -> str:
        if not (fitting := [each for each in _postings(name) if given["posting"] in (None, each.pk)]):
            raise InputError(f"{name!r} has no posting {given['posting']}. `recruit status` lists them.")
        posting = fitting[-1]
        confirm(f"Change the budget from {posting.budget} to {amount} {posting.offer.currency}?", yes)
        publishing.set_budget(posting, amount, current_actor())
        return _synced(name)

    def stop(self, name: str, **_: Any) -> str:
        places.stop(_postings(name)[-1], current_actor())
        return _synced(name)

    def approve(self, name: str, who: list[str], all: bool, yes: bool, **_: Any) -> str:
        chosen = _chosen(name, who, list(review.undecided(review.submissions_of(name))) if all else None)
        confirm(f"Pay the reward for {len(chosen):,} submissions?", yes or not chosen)
        services = {each.pk: service_of(each) for each in {each.posting for each in chosen}}
        review.approve_all(chosen, current_actor(), services)
        return _synced(name)

    def reject(self, name: str, who: list[str], reason: str, yes: bool, **_: Any) -> str:
        [submission] = review.find_submissions(name, who)
        confirm("This leaves the worker unpaid, and harms their record. Reject?", yes)
        review.reject(submission, reason, current_actor())
        return f"{_synced(name)}\nA rejected worker's answers count unless you exclude them too."

    def bonus(
        self, name: str, who: list[str], all: bool, amount: Decimal, reason: str, yes: bool, **_: Any
    ) -> str:
        chosen = _chosen(name, who, list(review.paid(review.submissions_of(name))) if all else None)
        return _grant(name, [(each, amount) for each in chosen], reason, yes)

    def top_up(self, name: str, wage: Decimal, yes: bool, **_: Any) -> str:
        due = wages.top_ups(review.submissions_of(name), wage)
        return _grant(name, due, wages.top_up_reason(wage), yes)

    def resend(self, name: str, key: str, yes: bool, **_: Any) -> str:
        holders = [each for each in _postings(name) if each.entries.filter(key=key).exists()]
        confirm("If it was done after all, this pays twice. Have you checked on the service's site?", yes)
        review.resend((holders or _postings(name))[-1], key, current_actor())
        return _synced(name)

    def reconcile(self, yes: bool, **_: Any) -> str:
        return restored.reconcile(yes)

    def schedule(self, beside_site: bool, **_: Any) -> None:
        from evalsite.recruiting.schedule import run_schedule

        run_schedule(ends_with_input=beside_site)

    def stand_in(self, service: str, port: int, faults: float, currency: str, **_: Any) -> None:
        if service == "mturk" and currency != "USD":
            raise InputError("MTurk pays in USD only.")
        # A rehearsal should not wait minutes for a bonus.
        settings = {"bonus_delay": 5, "currency": currency} if service == "prolific" else {}
        try:
            standin = import_string(STAND_INS[service])(port, **settings)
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
    if not (postings := list(find_subject(name).postings.order_by("id"))):
        raise InputError(f"{name!r} has not been published. See `recruit publish --help`.")
    return postings


def _status(posting: Posting) -> str:
    return wording.status(posting.subject.name, overview.status_of(posting))


def _synced(name: str) -> str:
    due = syncing.due_among(_postings(name))
    for posting in due:
        if not syncing.sync(posting):
            print("Another sync is running. It, or the next, will do this.", file=sys.stderr)
    return "\n\n".join(_status(Posting.objects.get(pk=each.pk)) for each in due)


def _chosen(name: str, who: list[str], everyone: list[Submission] | None) -> list[Submission]:
    if bool(who) == (everyone is not None):
        raise InputError("Name the workers, or give --all, but not both.")
    return review.find_submissions(name, who) if everyone is None else everyone


def _grant(name: str, amounts: list[tuple[Submission, Decimal]], reason: str, yes: bool) -> str:
    bonuses = review.price_bonuses(amounts, reason)
    if not bonuses:
        return "Nobody is due this bonus, or all have had it."
    print(wording.price_of_bonuses(bonuses), flush=True)
    confirm("Pay them?", yes)
    review.grant(bonuses, reason, current_actor())
    return _synced(name)


def _rows(rows: list[overview.Row], format: str, empty: str) -> str:
    if format != "csv":
        return listing(rows, format, empty)
    import pandas as pd

    from analysis.spreadsheet import csv_bytes

    return csv_bytes(pd.DataFrame(rows, dtype=object)).decode("utf-8-sig")
