"""Qualification requirements: which are well formed, and who meets them."""

import operator
from collections.abc import Container

from marketplace.errors import Refused
from mturk.qualifications import ADULT, APPROVAL_RATE, HITS_APPROVED, LOCALE, MASTERS
from mturk.standin.limits import invalid
from mturk.standin.records import Json

BUILT_IN = (LOCALE, APPROVAL_RATE, HITS_APPROVED, ADULT, *MASTERS)
ORDERS = {
    "LessThan": operator.lt,
    "LessThanOrEqualTo": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanOrEqualTo": operator.ge,
}


def checked(rule: Json, custom: Container[str]) -> Json:
    """The rule, with `ActionsGuarded` filled in."""
    kind, comparator = rule["QualificationTypeId"], rule["Comparator"]
    if kind not in BUILT_IN and kind not in custom:
        raise Refused(f"QualificationType {kind} does not exist.", "QualificationTypeDoesNotExist")
    if "ActionsGuarded" in rule and "RequiredToPreview" in rule:
        raise invalid("ActionsGuarded cannot be combined with RequiredToPreview.")
    values, others = rule.get("IntegerValues", []), rule.get("LocaleValues", [])
    if kind == LOCALE:
        values, others = others, values
    counts = {"Exists": [0], "DoesNotExist": [0], "In": range(1, 31), "NotIn": range(1, 31)}
    if others or len(values) not in counts.get(comparator, [1]) or (kind == LOCALE and comparator in ORDERS):
        raise invalid(f"The values do not suit the comparator {comparator} and the qualification {kind}.")
    if kind == APPROVAL_RATE and not all(0 <= value <= 100 for value in values):
        raise invalid("An approval rate is from 0 to 100.")
    return {"ActionsGuarded": "PreviewAndAccept" if rule.get("RequiredToPreview") else "Accept"} | rule


def is_met(rule: Json, held: Json) -> bool:
    comparator, value = rule["Comparator"], held.get(rule["QualificationTypeId"])
    if value is None or comparator in ("Exists", "DoesNotExist"):
        return bool(comparator == ("DoesNotExist" if value is None else "Exists"))
    if comparator in ORDERS:
        return bool(ORDERS[comparator](value, rule["IntegerValues"][0]))
    if isinstance(value, dict):
        among = any(place.items() <= value.items() for place in rule["LocaleValues"])
    else:
        among = value in rule["IntegerValues"]
    return among == (comparator in ("EqualTo", "In"))
