"""Pricing what changes a posting: publishing it, its places, its budget and resuming it."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from analysis.messages import Remedy
from evalsite.audit.log import current_actor
from evalsite.crowd.models import Subject
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.recruiting import budget, overview, publishing, subjects
from evalsite.recruiting.confirmations.base import REHEARSAL, Deal, NothingDue, money, refusal_from
from evalsite.recruiting.models import Posting
from evalsite.recruiting.places import is_changing, to_come
from evalsite.recruiting.places import resume as lift_halt
from evalsite.recruiting.services import service_class
from evalsite.recruiting.services.base import STAND_IN

STOPPED = "This posting is stopped. Publish again for more workers."
REPLACING = (
    "Workers whose work does not count are replaced without asking, so the cost can rise to the budget."
)


def publish(subject: Subject, route: str, port: int | None, places: int | None, **given: Any) -> Deal:
    if publishing.open_posting(subject.name):
        raise InputError("It is published already. Add places to it, or stop it first.")
    service, where = route.split()
    endpoint, cap = f"http://127.0.0.1:{port}" if where == STAND_IN else where, given.pop("budget")
    terms = {key: value for key, value in given.items() if value not in (None, "", [])}
    proposal = publishing.propose(subject.name, service, endpoint, cap, places, **terms)
    return _of_places(
        proposal,
        button="Publish",
        carry_out=lambda: publishing.publish(proposal, current_actor()),
        done="Confirmed. The posting and its state are below.",
    )


def extend(subject: Subject, posting: Posting, places: int) -> Deal:
    if posting.stopped:
        raise InputError(STOPPED)
    if posting.halt:
        raise InputError(
            f"It is {overview.state_of(posting)}, and more places would list it again. Resume it first."
        )
    if is_changing(posting):
        where = Remedy("See `recruit status`.", "The Pay tab says which.")
        raise InputError("An earlier change is still under way. ", where)
    proposal = publishing.propose_more(posting, places)
    return _of_places(
        replace(proposal, warnings=[*proposal.warnings, *_on_surplus(subject, posting, places)]),
        button="Add the places",
        carry_out=lambda: publishing.extend(proposal, current_actor()),
        done=f"Confirmed: {counted(places, 'more place')}.",
    )


def _on_surplus(subject: Subject, posting: Posting, places: int) -> list[str]:
    """Warn of places that nobody is needed for."""
    wasted = "hold money from the budget, and anybody who takes one is paid for no work."
    if not (needed := subjects.workers_needed(subject)):
        return [f"It is full. More places {wasted}"]
    if subject.state != subject.State.OPEN:
        return [f"It is {subject.state}. More places {wasted}"]
    if (left := max(0, to_come(posting))) + places > needed:
        facts = f"It needs {counted(needed, 'more worker')}, and has {counted(left, 'place')} left."
        return [f"{facts} Places beyond the need {wasted}"]
    if (need := subjects.need_on(posting)) and left + places > need.now:
        facts = (
            f"Before its next look it needs {counted(need.now, 'more worker')}, and syncs add their places."
        )
        return [f"{facts} Work beyond that is paid for but not used, if the look stops the study."]
    return []


def _of_places(proposal: publishing.Proposal, **more: Any) -> Deal:
    posting, offer = proposal.posting, proposal.posting.offer
    facts = {
        "Budget": posting.budget,
        "Left of the budget before this": budget.spending_of(posting).left if posting.pk else None,
        "Balance of the account": proposal.quote.balance,
        f"Hourly wage, if it takes {offer.minutes} min": proposal.hourly_wage,
    }
    where = [posting.pk, posting.service, posting.endpoint, posting.site]
    return Deal(
        lines=[
            (f"{counted(proposal.places, 'place')} at {posting.reward}", money(proposal.rewards, posting)),
            ("Fees", money(proposal.fees, posting)),
        ],
        total=money(proposal.cost, posting),
        facts=[
            ("Workers come from", service_class(posting.service).title),
            *((what, money(amount, posting)) for what, amount in facts.items() if amount is not None),
        ],
        terms=[where, posting.terms, posting.budget_cents, posting.wanted, proposal.places],
        notes=[*([REHEARSAL] if posting.is_rehearsal else []), *proposal.staging, REPLACING],
        warnings=proposal.warnings,
        refusal=refusal_from(lambda: publishing.require_affordable(proposal)),
        **more,
    )


def change_budget(subject: Subject, posting: Posting, amount: Decimal) -> Deal:
    committed = budget.spending_of(posting).committed
    return Deal(
        lines=[
            ("Budget now", money(posting.budget, posting)),
            ("Committed already", money(committed, posting)),
            ("New budget", money(amount, posting)),
        ],
        button="Change the budget",
        terms=[posting.pk, posting.budget, amount],
        notes=[
            "Places and finished work that were waiting for room in the budget are then paid for at once."
        ],
        refusal="The budget cannot be less than what is committed." if amount < committed else "",
        carry_out=lambda: publishing.set_budget(posting, amount, current_actor()),
        done=f"The budget is now {money(amount, posting)}.",
    )


def resume(subject: Subject, posting: Posting) -> Deal:
    if posting.stopped:
        raise InputError(STOPPED)
    if not posting.halt:
        raise NothingDue("It is not paused on the service, so there is nothing to resume.")
    return Deal(
        lines=[
            ("Places that are not used yet", f"{max(0, to_come(posting)):,}"),
            ("Reward for each", money(posting.reward, posting)),
            ("Budget", money(posting.budget, posting)),
        ],
        button="Resume",
        terms=[posting.pk, posting.halt],
        notes=[
            *([REHEARSAL] if posting.is_rehearsal else []),
            "It is listed again whenever workers are needed.",
            REPLACING,
        ],
        warnings=[overview.why_halted(posting)],
        carry_out=lambda: lift_halt(posting, current_actor()),
        done="Resumed.",
    )
