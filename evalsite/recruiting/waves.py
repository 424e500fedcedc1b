"""Saying how to recruit for a wave that has just been added, without asking any service."""

from analysis.messages import Message, Remedy
from evalsite.recruiting import budget, places, publishing, subjects
from evalsite.recruiting.models import Posting
from evalsite.studies.models import Study
from marketplace.money import ZERO, rounded


def how_to_recruit(study: Study) -> str:
    if study.simulated:
        return f"Its workers are simulated, and `refstudy simulate {study.name}` sends more."
    if posting := publishing.open_posting(study.name):
        return _through(posting)
    publish = Remedy(f"`refstudy recruit publish {study.name}`", "the Pay tab")
    if study.postings.exists():
        return Message("Its earlier posting has ended. Post it again with ", publish, ".")
    return Message("Share the same join link, or post it on a crowd service with ", publish, ".")


def _through(posting: Posting) -> str:
    name, short = posting.subject.name, subjects.workers_needed(posting.subject) - places.to_come(posting)
    if short <= 0:
        return "Its open posting has enough places."
    bought = budget.standing(posting).filter(kind__in=budget.PLACES).order_by("pk").last()
    fee = bought.fee / bought.places if bought else ZERO
    lack = rounded(short * (posting.reward + fee)) - budget.spending_of(posting).left
    currency = posting.offer.currency
    said = [Message(f"Its open posting needs at least {short:,} more places.")]
    if lack > 0:
        how = Remedy(f"`refstudy recruit budget {name}`", "“Change the budget” on the Pay tab")
        least = f"Its budget lacks {lack} {currency}: raise it to {posting.budget + lack} or more with "
        said.append(Message(least, how, "."))
    if posting.wanted is None:
        said.append(Message("Each sync adds the places that the budget covers."))
    else:
        how = Remedy(f"`refstudy recruit extend {name}`", "the Pay tab")
        said.append(Message("It was posted for a set number of workers, so add them with ", how, "."))
    return Message(" ").join(said)
