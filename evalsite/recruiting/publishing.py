"""Pricing an offer, and publishing it once the researcher has seen the price."""

import secrets
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet
from pydantic import ValidationError

from analysis.messages import Message, Option, Remedy
from evalsite.audit.log import record
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import find, locked
from evalsite.errors import InputError
from evalsite.recruiting import budget, places, subjects
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.offer import Offer
from evalsite.recruiting.services import service_class, service_of
from evalsite.recruiting.services.base import Quote
from evalsite.server.site import site_url
from evalsite.storage.database import writing
from marketplace.addresses import is_loopback
from marketplace.money import rounded, to_cents

FAIR_WAGES = {"USD": Decimal(12), "GBP": Decimal(9)}
"""Hourly wages below these get a warning. They are what Prolific recommends."""


@dataclass(frozen=True)
class Proposal:
    """The price of some places, with nothing stored or spent. A new posting's row is not saved yet."""

    posting: Posting
    places: int
    quote: Quote
    warnings: list[str]
    at_first: int | None = None
    """With looks: those of the places that go on offer at once. The study may stop short of the rest."""

    @property
    def staging(self) -> list[str]:
        """What the researcher should know of how looks bear on the price."""
        if self.at_first is None:
            return []
        most = "This is the most that it costs unless workers are replaced, since a look can stop it early."
        if self.at_first == self.places:
            return [most]
        first = (
            f"Places on offer at first: {self.at_first:,}. The rest are added part by part, without asking."
        )
        return [most, first]

    @property
    def rewards(self) -> Decimal:
        return self.places * self.posting.reward

    @property
    def fees(self) -> Decimal:
        return self.places * self.quote.fee_each

    @property
    def cost(self) -> Decimal:
        return self.rewards + self.fees

    @property
    def hourly_wage(self) -> Decimal:
        return rounded(self.posting.offer.reward * 60 / self.posting.offer.minutes)


def propose(
    name: str, service: str, endpoint: str, cap: Decimal, wanted: int | None = None, **terms: Any
) -> Proposal:
    """Price a new posting, whose `terms` are fields of `Offer`. Without `wanted`, it recruits until full."""
    subject = find(name)
    _require_fit(subject)
    posting = Posting(
        service=service,
        endpoint=_endpoint(service, endpoint),
        site=site_url(),
        key=secrets.token_hex(16),
        terms=_offer(subject, terms).model_dump(mode="json"),
        budget_cents=to_cents(cap),
        wanted=wanted,
        **{subject.noun: subject},
    )
    if any(each.is_rehearsal != posting.is_rehearsal for each in subject.postings.exclude(visits=None)):
        raise InputError(f"Rehearsals and real workers never mix in {name!r}. Use a copy under another name.")
    need = subjects.need_on(posting)
    needed = need.at_most if need else subjects.workers_needed(subject)
    # With looks, a place is only ever offered once it is needed.
    count = needed if wanted is None else min(wanted, needed) if need else wanted
    if needed == 0:
        raise InputError(f"{name!r} needs no more workers.")
    if count < 1:
        raise InputError(Option("places"), " must be 1 or more.")
    client = service_of(posting)
    warnings = [*client.check(), *_warnings(subject, posting.offer)]
    if count > needed:
        warnings.append(f"It needs {needed} workers. Any more who come may be paid for no work.")
    quote, at_first = client.quote(count), max(1, min(need.now, count)) if need else None
    if at_first and at_first < count:
        # A fee can depend on how many places are bought together.
        quote = max(quote, client.quote(at_first), key=lambda each: each.fee_each)
    proposal = Proposal(posting, count, quote, warnings, at_first)
    if proposal.cost <= cap < proposal.cost * (count + 1) / count:
        warnings.append(
            "The budget has no room to replace a worker, or to pay one whom the service times out."
        )
    return proposal


def _require_fit(subject: Subject) -> None:
    if subject.state == Subject.State.STOPPED:
        raise InputError(f"{subject.name!r} was stopped by one of its looks, and needs no more workers.")
    if subject.state != Subject.State.OPEN:
        raise InputError(f"{subject.name!r} is {subject.state}. Open it first.")
    if subject.simulated:
        raise InputError(f"{subject.name!r} has simulated workers, so it is closed to people.")
    if subject.design.get("assignments_per_worker", 1) > 1:
        raise InputError("A paid study needs assignments_per_worker = 1, or further ones would go unpaid.")


def _endpoint(service: str, given: str) -> str:
    kind = service_class(service)
    url = kind.endpoints.get(given, given).rstrip("/")
    if not kind.has_accounts:
        return ""
    parts = urlsplit(url)
    if (
        not parts.hostname
        or parts.username
        or parts.scheme not in ("https", "http" if is_loopback(url) else "")
    ):
        stand_in = Remedy(f"`recruit stand-in {service}`", "a stand-in")
        names = ", ".join(kind.endpoints)
        raise InputError(
            Option("endpoint"), f" must be {names}, an https address, or that of ", stand_in, "."
        )
    return url


def _offer(subject: Subject, terms: dict[str, Any]) -> Offer:
    design = subject.design
    usual = {"title": design["title"][:128], "description": design["instructions"][:2000]}
    try:
        offer = Offer.model_validate(usual | {"minutes": subjects.expected_minutes(subject)} | terms)
    except ValidationError as error:
        text = " ".join(f"{each['loc'][0]}: {each['msg']}." for each in error.errors())
        raise InputError(text, field=str(error.errors()[0]["loc"][0])) from error
    for name in offer.keep_out:
        find(name)
    return offer


def _warnings(subject: Subject, offer: Offer) -> list[str]:
    warnings: list[str] = []
    if lacking := [key for key in ("practice", "checks") if not subject.design.get(key)]:
        risk = f"It has no {' and no '.join(lacking)}, so careless work is harder to prevent and to spot. "
        remedy = Remedy("They are set in its file, before it is opened.", "To add them, copy the design.")
        warnings.append(Message(risk, remedy))
    if offer.reward * 60 / offer.minutes < FAIR_WAGES.get(offer.currency, 0):
        warnings.append(f"The pay is below a fair {FAIR_WAGES[offer.currency]} {offer.currency} an hour.")
    return warnings


def require_affordable(proposal: Proposal) -> None:
    posting, balance = proposal.posting, proposal.quote.balance
    left = budget.spending_of(posting).left if posting.pk else posting.budget
    for limit, what in ((left, "the budget"), (balance, "the account")):
        if limit is not None and proposal.cost > limit:
            raise InputError(f"It costs {proposal.cost} {posting.offer.currency}, and {what} has {limit}.")


def open_posting(name: str) -> Posting | None:
    """Find the posting that is not stopped. One that the service refused to publish does not count."""
    refused = Entry.objects.filter(kind="publish", state="failed").values("posting")
    postings: QuerySet[Posting] = find(name).postings.filter(stopped=False)
    return postings.exclude(pk__in=refused).first()


def publish(proposal: Proposal, actor: str) -> Posting:
    """Write a new posting to the ledger. The next sync tells the service."""
    require_affordable(proposal)
    posting = proposal.posting
    with writing():
        subject = locked(posting.subject)
        if open_posting(subject.name):
            remedy = Remedy("Use `recruit extend`, or `recruit stop`.", "Add places to it, or stop it first.")
            raise InputError(f"{subject.name!r} is published already. ", remedy)
        subject.postings.filter(stopped=False).update(stopped=True, in_progress=0)
        posting.save()
        places.add_places(posting, proposal.at_first or proposal.places, proposal.quote, actor)
    return posting


def propose_more(posting: Posting, count: int) -> Proposal:
    if count < 1:
        raise InputError(Option("places"), " must be 1 or more.")
    return Proposal(posting, count, service_of(posting).quote(count), [])


def extend(proposal: Proposal, actor: str) -> None:
    require_affordable(proposal)
    with writing():
        posting = budget.locked(proposal.posting)
        if posting.stopped or places.is_changing(posting):
            remedy = Remedy("See `recruit status`.", "The Pay tab says which.")
            raise InputError("It is stopped, or an earlier change is still under way. ", remedy)
        if posting.halt:
            raise InputError("It was paused on the service's own site. Resume it before you add places.")
        places.add_places(posting, proposal.places, proposal.quote, actor)
        if posting.wanted is not None:
            posting.wanted += proposal.places
            posting.save(update_fields=["wanted"])


def set_budget(posting: Posting, cap: Decimal, actor: str) -> None:
    with writing():
        posting = budget.locked(posting)
        if cap < (committed := budget.spending_of(posting).committed):
            raise InputError(f"{committed} {posting.offer.currency} is committed already.", field="amount")
        reason = f"From {posting.budget} to {cap}."
        record(posting.subject.name, f"Changed the budget. {reason}", actor)
        posting.budget_cents = to_cents(cap)
        posting.save(update_fields=["budget_cents"])
        key = f"budget:{posting.entries.filter(kind=Entry.Kind.BUDGET).count() + 1}"
        posting.entries.create(
            key=key, kind=Entry.Kind.BUDGET, actor=actor, reason=reason, state=Entry.State.DONE
        )
