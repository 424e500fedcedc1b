"""The qualification requirements that our client sends: whether they are well formed, and who meets them."""

from collections.abc import Container

from marketplace.errors import Refused
from mturk.qualifications import APPROVAL_RATE, HITS_APPROVED, LOCALE
from mturk.standin.limits import invalid
from mturk.standin.records import Json

COMPARATORS = {LOCALE: "In", APPROVAL_RATE: "GreaterThanOrEqualTo", HITS_APPROVED: "GreaterThanOrEqualTo"}
"""For each built-in qualification. A requester's own can only keep its holders out."""


def check_rule(rule: Json, custom: Container[str]) -> None:
    kind, comparator = rule["QualificationTypeId"], rule["Comparator"]
    if kind not in COMPARATORS and kind not in custom:
        raise Refused(f"QualificationType {kind} does not exist.", "QualificationTypeDoesNotExist")
    guards_accepting = rule.get("ActionsGuarded", "Accept") == "Accept" and "RequiredToPreview" not in rule
    if comparator != COMPARATORS.get(kind, "DoesNotExist") or not guards_accepting:
        raise invalid(f"The stand-in does not play this requirement of the qualification {kind}.")
    values, others = rule.get("IntegerValues", []), rule.get("LocaleValues", [])
    if kind == LOCALE:
        values, others = others, values
    if others or len(values) not in {"DoesNotExist": [0], "In": range(1, 31)}.get(comparator, [1]):
        raise invalid(f"The values do not suit the comparator {comparator} and the qualification {kind}.")
    if kind == APPROVAL_RATE and not 0 <= values[0] <= 100:
        raise invalid("An approval rate is from 0 to 100.")


def is_met(rule: Json, held: Json) -> bool:
    kind = rule["QualificationTypeId"]
    if kind == LOCALE:
        return held[kind] in rule["LocaleValues"]
    return bool(held[kind] >= rule["IntegerValues"][0]) if kind in COMPARATORS else kind not in held
