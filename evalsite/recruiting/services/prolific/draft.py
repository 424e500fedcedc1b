"""An offer in Prolific's terms: whether it will do there, and the draft study that is made of it."""

from contextlib import suppress
from decimal import ROUND_UP
from html import escape

from django.utils.crypto import salted_hmac

from evalsite.errors import InputError
from evalsite.recruiting.models import Posting
from evalsite.recruiting.offer import Offer
from marketplace.errors import ServiceError
from marketplace.money import rounded, to_cents
from prolific.client import Client
from prolific.filters import build_filters
from prolific.records import Study
from prolific.rules import LEAST_HOURLY, RECOMMENDED_HOURLY

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
PRICE_CHECK = "refstudy price check; safe to delete"


def check_pay(offer: Offer) -> list[str]:
    if offer.currency not in LEAST_HOURLY:
        raise InputError(
            f"Prolific pays in {' or '.join(LEAST_HOURLY)}, not {offer.currency}.", field="currency"
        )
    least, recommended = LEAST_HOURLY[offer.currency], RECOMMENDED_HOURLY[offer.currency]
    if offer.reward * 60 < least * offer.minutes:
        raise InputError(
            f"Prolific's minimum is {least} {offer.currency} an hour. For {offer.minutes} min, "
            f"the reward must be at least {rounded(least * offer.minutes / 60, ROUND_UP)}.",
            field="reward",
        )
    if offer.reward * 60 < recommended * offer.minutes:
        return [
            f"Prolific recommends {recommended} {offer.currency} an hour, and demands a top-up if "
            f"the median time brings pay under {least}."
        ]
    return []


def completion_code(posting: Posting) -> str:
    return salted_hmac("prolific completion code", posting.key, algorithm="sha256").hexdigest()[:8].upper()


def filters_of(client: Client, offer: Offer, blocked: list[str]) -> list[dict[str, object]]:
    return build_filters(client, offer.countries, offer.min_approval_rate, offer.min_approved, blocked)


def draft_of(posting: Posting, places: int, filters: list[dict[str, object]]) -> dict[str, object]:
    offer = posting.offer
    query = "&".join(name + "={{%" + name + "%}}" for name in PARAMETERS)
    # Everyone gets the same code, so it proves no work and must not release any pay.
    code = {"code": completion_code(posting), "code_type": "COMPLETED"}
    return {
        "name": offer.title,
        "description": _as_html(offer.description),
        "external_study_url": f"{posting.task_url}?{query}",
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": offer.minutes,
        "maximum_allowed_time": offer.minutes_allowed,
        "reward": to_cents(offer.reward),
        "completion_codes": [code | {"actions": [{"action": "MANUALLY_REVIEW"}]}],
        "device_compatibility": ["desktop", "tablet", "mobile"],
        "filters": filters,
    }


def _as_html(text: str) -> str:
    """Make a paragraph of each line, since Prolific removes `<br>`."""
    return "".join(f"<p>{line}</p>" for line in escape(text).splitlines() if line.strip())


def priced(client: Client, posting: Posting, project: str, places: int) -> Study:
    """Price the offer by a draft, which is deleted again. Only a study shows its workspace's own fee.

    The cost calculator goes by the account's fee and currency.
    """
    fields = draft_of(posting, places, []) | {"project": project, "internal_name": PRICE_CHECK}
    try:
        return client.create_draft(fields)
    finally:
        # Also any that a lost reply left behind.
        with suppress(ServiceError):
            for row in client.studies(project):
                if row.internal_name == PRICE_CHECK:
                    client.delete_draft(row.id)
