"""Drafts, their transitions, and what may change after publishing."""

import re
from math import ceil, sqrt
from typing import Any

from marketplace.money import to_cents
from prolific.rules import LEAST_HOURLY
from prolific.standin import bodies
from prolific.standin.account import HOLDS_A_PLACE, Account, ApiError, Study, found
from prolific.standin.eligibility import check_filter

TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "START"): "ACTIVE",
    ("PAUSED", "STOP"): "COMPLETED",
}
TAGS = "b|strong|i|em|s|u|h1|h2|ol|ul|li|p"
OPEN_TO_CHANGE = {"internal_name", "total_available_places"}


def shown(account: Account, study: Study) -> dict[str, Any]:
    return study.fields | {
        "id": study.id,
        "status": study.status,
        "places_taken": study.count(*HOLDS_A_PLACE),
        "total_cost": account.cost(study.reward, study.places),
    }


def create(account: Account, body: dict[str, Any]) -> object:
    study = Study(_checked(account, body))
    account.studies[study.id] = study
    return shown(account, study)


def get(account: Account, _: object, key: str) -> object:
    return shown(account, found(account.studies, key))


def update(account: Account, body: dict[str, Any], key: str) -> object:
    study = found(account.studies, key)
    fields = _checked(account, study.fields | body)
    if study.state != "UNPUBLISHED":
        if fixed := set(body) - OPEN_TO_CHANGE:
            raise ApiError({name: ["This cannot change after publishing."] for name in sorted(fixed)})
        total = fields["total_available_places"]
        if total < study.places:
            raise ApiError({"total_available_places": ["Places can only be increased."]})
        if total > study.places:
            funded = study.count(*HOLDS_A_PLACE) if study.state == "COMPLETED" else study.places
            account.need(account.cost(study.reward, total - funded))
            if study.status in ("COMPLETED", "AWAITING REVIEW"):
                study.state, study.was_full = "ACTIVE", False
    study.fields = fields
    return shown(account, study)


def delete(account: Account, _: object, key: str) -> object:
    if found(account.studies, key).state != "UNPUBLISHED":
        raise ApiError("Only a draft can be deleted.")
    del account.studies[key]
    return {}


def transition(account: Account, body: object, key: str) -> object:
    study, asked = found(account.studies, key), bodies.Transition.model_validate(body)
    state = TRANSITIONS.get((study.status, asked.action))
    if state is None:
        raise ApiError(f"{asked.action} is not possible for a study that is {study.status}.")
    if study.state == "UNPUBLISHED":
        account.need(account.cost(study.reward, study.places))
    study.state, study.busy_until = state, account.processing and account.now + account.processing
    return shown(account, study)


def _checked(account: Account, body: dict[str, Any]) -> dict[str, Any]:
    draft = bodies.Draft.model_validate(body)
    minutes, hourly = draft.estimated_completion_time, LEAST_HOURLY[account.currency]
    least_time = ceil(2 + 2 * minutes + 2 * sqrt(minutes))
    if (draft.maximum_allowed_time or least_time) < least_time:
        raise ApiError({"maximum_allowed_time": [f"It must be at least {least_time} minutes."]})
    # Whatever was asked for, Prolific sets its own.
    draft.maximum_allowed_time = least_time
    draft.description = re.sub(rf"</?(?!(?:{TAGS})>)\w[^>]*>", "", draft.description)
    if draft.reward * 60 < to_cents(hourly) * minutes:
        raise ApiError({"reward": [f"It must be at least {hourly} {account.currency} an hour."]})
    if len({code.code for code in draft.completion_codes}) < len(draft.completion_codes):
        raise ApiError({"completion_codes": ["Codes must be unique in a study."]})
    if draft.project not in account.projects:
        raise ApiError({"project": ["There is no such project."]})
    fields = draft.model_dump()
    for chosen in fields["filters"]:
        check_filter(chosen)
    return fields
