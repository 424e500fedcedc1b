"""The filters that the stand-in offers, and whom they let in."""

from typing import Any

from prolific.countries import country_names
from prolific.filters import APPROVAL_RATE, APPROVALS, BLOCK_LIST, COUNTRY
from prolific.standin.account import Account, ApiError, Study

LABELS = {
    "AX": "Aland Islands",
    "BN": "Brunei Darussalam",
    "CD": "Congo the Democratic Republic of the",
    "CG": "Congo",
    "CI": "Cote d'Ivoire",
    "FK": "Falkland Islands (Malvinas)",
    "GB": "United Kingdom",
    "KR": "Korea",
    "MK": "Macedonia",
    "RU": "Russian Federation",
    "VE": "Venezuela, Bolivarian Republic of",
}
"""Some of Prolific's that are not today's usual names."""


def _countries() -> dict[str, str]:
    return {str(n): code for n, code in enumerate(dict.fromkeys(["GB", "US", "IE", *country_names()]))}


def offered() -> list[dict[str, Any]]:
    choices = {number: LABELS.get(code, country_names()[code][-1]) for number, code in _countries().items()}
    return [
        {"filter_id": COUNTRY, "type": "select", "data_type": "ChoiceID", "choices": choices},
        {"filter_id": APPROVAL_RATE, "type": "range", "min": 0, "max": 100},
        {"filter_id": APPROVALS, "type": "range", "min": 0, "max": 100_000},
        {"filter_id": BLOCK_LIST, "type": "select", "data_type": "ParticipantID", "choices": {}},
    ]


def check_filter(chosen: dict[str, Any]) -> None:
    known = next((f for f in offered() if f["filter_id"] == chosen["filter_id"]), None)
    if known is None:
        valid = False
    elif known["type"] == "range":
        bounds = [bound for bound in (chosen["selected_range"] or {}).values() if bound is not None]
        ordered = [known["min"], *bounds, known["max"]]
        valid = bool(bounds) and ordered == sorted(ordered)
    else:
        values = chosen["selected_values"]
        valid = bool(values) and (not known["choices"] or set(values) <= set(known["choices"]))
    if not valid:
        raise ApiError({"filters": [f"{chosen['filter_id']} is unknown, or its selection is invalid."]})


def is_eligible(account: Account, study: Study, participant: str) -> bool:
    if any(row.participant == participant for row in study.submissions):
        return False
    return all(_passes(account, chosen, participant) for chosen in study.fields["filters"])


def _passes(account: Account, chosen: dict[str, Any], participant: str) -> bool:
    name, profile = chosen["filter_id"], account.profiles.get(participant)
    if name == BLOCK_LIST:
        return participant not in chosen["selected_values"]
    if profile is None:
        return True
    if name == COUNTRY:
        return profile.country in map(_countries().get, chosen["selected_values"])
    value = profile.approval_rate if name == APPROVAL_RATE else profile.approvals
    lower, upper = chosen["selected_range"]["lower"], chosen["selected_range"]["upper"]
    return bool((lower is None or lower <= value) and (upper is None or value <= upper))
