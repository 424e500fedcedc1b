"""Prices and states, in the words that the `recruit` command prints."""

from evalsite.recruiting.confirmations.base import REHEARSAL, Deal
from evalsite.recruiting.overview import Row
from evalsite.recruiting.publishing import Proposal
from evalsite.recruiting.services import service_class
from evalsite.recruiting.totals import Spent


def price(proposal: Proposal) -> str:
    posting, offer = proposal.posting, proposal.posting.offer
    where = service_class(posting.service).title + (f" ({posting.endpoint})" if posting.endpoint else "")
    sums = [
        (f"{proposal.places:,} places at {posting.reward}", proposal.rewards),
        ("Fees", proposal.fees),
        ("Cost at most" if proposal.staging else "Cost", proposal.cost),
        ("Budget, which exclusions may use up", posting.budget),
        ("Balance of the account", proposal.quote.balance),
        (f"Hourly wage, if it takes {offer.minutes} min", proposal.hourly_wage),
    ]
    lines = [f"{what:<40}{amount:>12,} {offer.currency}" for what, amount in sums if amount is not None]
    rehearsal = [REHEARSAL] if posting.is_rehearsal else []
    warnings = [f"Warning: {each}" for each in proposal.warnings]
    return "\n".join(
        [f"{posting.subject.name!r} on {where}", *lines, *proposal.staging, *rehearsal, *warnings]
    )


def terms_of(deal: Deal) -> str:
    sums = [*deal.lines, *([("Total", deal.total)] if deal.total else [])]
    return "\n".join(
        [
            *(f"{what:<40}{amount:>16}" for what, amount in sums),
            *(f"{what}: {value}" for what, value in deal.facts),
            *deal.notes,
            *(f"Warning: {each}" for each in deal.warnings),
        ]
    )


def total(spent: Spent) -> str:
    return f"{spent.name.capitalize()}{' (REHEARSAL)' * spent.is_rehearsal}:\n{_sums(spent._asdict())}"


def _sums(facts: Row) -> str:
    owed = f" owed {facts['owed']}," if facts["owed"] else ""
    limit = f"of a budget of {facts['budget']} {facts['currency']}"
    return f"Paid {facts['paid']},{owed} committed {facts['committed']}, {limit}."


def status(name: str, facts: Row) -> str:
    currency, wage = facts["currency"], facts["hourly_wage"]
    handed_in = ", ".join(f"{count:,} {what}" for what, count in facts["submissions"].items()) or "none"
    lines = [
        f"{name!r} on {service_class(facts['service']).title}, posting {facts['posting']}: {facts['state']}"
        + (" (REHEARSAL)" if facts["rehearsal"] else ""),
        f"Places: {facts['places']:,}. Submissions: {handed_in}.",
        facts["halt"] and f"Nobody new can come until you run `recruit resume`. {facts['notices']['halt']}",
        _sums(facts),
        facts["owed"]
        and "Pay the entries that `recruit ledger` lists as owed, then run `recruit mark-paid`.",
        facts["notices"]["unrecorded"],
        wage and f"Hourly wage: median {wage['median']}, lowest {wage['lowest']} {currency}.",
        facts["undecided"] and f"Awaiting your decision: {facts['undecided']:,} (see `recruit workers`).",
        facts["under_way"] and f"Ledger entries still under way: {facts['under_way']:,}.",
        *(f"Problem: {each}" for each in facts["problems"]),
        facts["problems"]
        and facts["failed"]
        and "`recruit dismiss` clears a failure that you have dealt with.",
        facts["link"] and not facts["state"].startswith("stopped") and f"Workers join at:\n{facts['link']}",
    ]
    return "\n".join(line for line in lines if line)
