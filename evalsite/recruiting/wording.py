"""Prices and states, in the words that the `recruit` command prints."""

from collections import defaultdict
from collections.abc import Sequence

from evalsite.recruiting.overview import Row
from evalsite.recruiting.publishing import Proposal
from evalsite.recruiting.review import Bonus
from evalsite.recruiting.services import service_class


def price(proposal: Proposal) -> str:
    posting, offer = proposal.posting, proposal.posting.offer
    where = service_class(posting.service).title + (f" ({posting.endpoint})" if posting.endpoint else "")
    sums = [
        (f"{proposal.places:,} places at {offer.reward}", proposal.rewards),
        ("Fees", proposal.fees),
        ("Cost", proposal.cost),
        ("Budget, which exclusions may use up", posting.budget),
        ("Balance of the account", proposal.quote.balance),
        (f"Hourly wage, if it takes {offer.minutes} min", proposal.hourly_wage),
    ]
    lines = [f"{what:<40}{amount:>12,} {offer.currency}" for what, amount in sums if amount is not None]
    rehearsal = ["This is a rehearsal: no real money moves."] if posting.is_rehearsal else []
    warnings = [f"Warning: {each}" for each in proposal.warnings]
    return "\n".join([f"{posting.subject.name!r} on {where}", *lines, *rehearsal, *warnings])


def price_of_bonuses(bonuses: Sequence[Bonus]) -> str:
    by_currency: dict[str, list[Bonus]] = defaultdict(list)
    for each in bonuses:
        by_currency[each.submission.posting.offer.currency].append(each)
    lines = []
    for currency, group in by_currency.items():
        amount, fee = sum(each.amount for each in group), sum(each.fee for each in group)
        lines.append(
            f"Bonuses: {len(group):,}, of {amount} in all, and {fee} in fees: {amount + fee} {currency}"
        )
    return "\n".join(lines)


def status(name: str, facts: Row) -> str:
    currency, wage = facts["currency"], facts["hourly_wage"]
    handed_in = ", ".join(f"{count:,} {what}" for what, count in facts["submissions"].items()) or "none"
    lines = [
        f"{name!r} on {service_class(facts['service']).title}, posting {facts['posting']}: {facts['state']}"
        + (" (REHEARSAL)" if facts["rehearsal"] else ""),
        f"Places: {facts['places']:,}. Submissions: {handed_in}.",
        f"Paid {facts['paid']}, committed {facts['committed']}, of a budget of {facts['budget']} {currency}.",
        wage and f"Hourly wage: median {wage['median']}, lowest {wage['lowest']} {currency}.",
        facts["undecided"] and f"Awaiting your decision: {facts['undecided']:,} (see `recruit workers`).",
        facts["under_way"] and f"Ledger entries still under way: {facts['under_way']:,}.",
        *(f"Problem: {each}" for each in facts["problems"]),
        facts["link"] and not facts["state"].startswith("stopped") and f"Workers join at:\n{facts['link']}",
    ]
    return "\n".join(line for line in lines if line)
