"""The description of a step that is still to be confirmed, and the words that all such steps share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from analysis.messages import message_of
from evalsite.errors import InputError
from evalsite.recruiting import review
from evalsite.recruiting.models import Posting, Submission

REHEARSAL = "This is a rehearsal: no real money moves."
MOST_NAMES = 20
"""In one warning."""


class NothingDue(InputError):
    """The step has been done already, or applies to nobody. To a command that is a success."""


@dataclass(frozen=True)
class Deal:
    """What a step would do. Making one stores and spends nothing."""

    lines: Sequence[tuple[str, str]]
    button: str
    terms: Any
    """All that the researcher agrees to. If any of it differs on confirming, they are asked again."""
    carry_out: Callable[[], object]
    done: str
    """It is kept in the session, so it names no worker."""
    total: str = ""
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    refusal: str = ""
    asks_the_service: bool = False
    """Then it must guard against repeats itself, since no transaction may wait for a network."""


def money(amount: Decimal, posting: Posting) -> str:
    return f"{amount:,.2f} {posting.offer.currency}"


def refusal_from(check: Callable[[], object]) -> str:
    """Run a check, and return its complaint if it has one."""
    try:
        check()
    except InputError as error:
        return message_of(error)
    return ""


def names(submissions: Sequence[Submission]) -> str:
    return ", ".join(review.name_of(each) or each.remote_id for each in submissions)


def named_apart(groups: Mapping[str, Sequence[Submission]]) -> list[str]:
    """Write a sentence for each group that has anybody in it, from its heading and their names."""
    return [
        f"{heading}: {names(group[:MOST_NAMES])}"
        + (f" and {len(group) - MOST_NAMES:,} more." if len(group) > MOST_NAMES else ".")
        for heading, group in groups.items()
        if group
    ]
