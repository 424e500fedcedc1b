"""Checks of a request. botocore leaves maximums, patterns and enumerations to the server."""

import re
from collections.abc import Container
from functools import cache
from typing import Any

from botocore.loaders import Loader

from marketplace.errors import Refused
from mturk.qualifications import APPROVAL_RATE, HITS_APPROVED, LOCALE
from mturk.questions import CONTROL, LONGEST_FEEDBACK
from mturk.standin.records import DAY, Json

TYPES: dict[str, tuple[type, ...]] = {
    "structure": (dict,),
    "list": (list,),
    "string": (str,),
    "integer": (int,),
    "long": (int,),
    "boolean": (bool,),
    "timestamp": (int, float),
}
# What the API's reference adds to the model: the range of a number, or of a length.
RANGES = {
    "Title": (1, 128),
    "Description": (1, 2000),
    "Keywords": (0, 1000),
    "Name": (1, 128),
    "Reason": (1, 4096),
    "LifetimeInSeconds": (30, 365 * DAY),
    "AssignmentDurationInSeconds": (30, 365 * DAY),
    "AutoApprovalDelayInSeconds": (0, 30 * DAY),
    "MaxAssignments": (1, 10**9),
    "NumberOfAdditionalAssignments": (1, 10**9),
    "RequesterAnnotation": (0, 255),
    "RequesterFeedback": (0, LONGEST_FEEDBACK),
    "QualificationRequirements": (0, 10),
    "IntegerValues": (0, 15),
    "LocaleValues": (0, 30),
}
COMPARATORS = {LOCALE: "In", APPROVAL_RATE: "GreaterThanOrEqualTo", HITS_APPROVED: "GreaterThanOrEqualTo"}
"""For each built-in qualification. A requester's own can only keep its holders out."""


def invalid(message: str) -> Refused:
    return Refused(message, "InvalidParameterValue")


def check_request(operation: str, parameters: Any) -> None:
    _check(operation, parameters, _model()["operations"][operation]["input"]["shape"])
    if len(parameters.get("Question", "").encode(errors="replace")) > 65_535:
        raise invalid("Question is longer than 65,535 bytes.")
    if CONTROL.search(parameters.get("RequesterFeedback", "")):
        raise invalid("RequesterFeedback holds a control character.")


def check_rule(rule: Json, custom: Container[str]) -> None:
    """Refuse a qualification requirement that is malformed, or of a sort that our client never sends."""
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


def paged(rows: list[Json], field: str, parameters: Json) -> Json:
    """Every page with rows has a token, so the last page is empty."""
    token = re.fullmatch(r"p:([0-9]{1,9})", parameters.get("NextToken", "p:0"))
    if not token:
        raise invalid("NextToken is not one that was given out.")
    start = int(token[1])
    page = rows[start : start + parameters.get("MaxResults", 10)]
    return {field: page, "NumResults": len(page)} | ({"NextToken": f"p:{start + len(page)}"} if page else {})


@cache
def _model() -> Any:
    return Loader().load_service_model("mturk", "service-2")


def _check(name: str, value: Any, shape_name: str) -> None:
    shape = _model()["shapes"][shape_name]
    if type(value) not in TYPES[shape["type"]]:
        raise invalid(f"{name} must be of type {shape['type']}.")
    size = len(value) if isinstance(value, str | list | dict) else value
    low, high = RANGES.get(name, (shape.get("min", size), shape.get("max", size)))
    if not low <= size <= high:
        raise invalid(f"{name} must be, or have a length, from {low} to {high}; it is {size}.")
    if "pattern" in shape and not re.fullmatch(shape["pattern"], value):
        raise invalid(f"{name} must match {shape['pattern']}.")
    if "enum" in shape and value not in shape["enum"]:
        raise invalid(f"{name} must be one of {', '.join(shape['enum'])}.")
    if isinstance(value, list):
        for item in value:
            _check(f"An item of {name}", item, shape["member"]["shape"])
    elif isinstance(value, dict):
        if missing := [member for member in shape.get("required", []) if member not in value]:
            raise invalid(f"{name} needs {', '.join(missing)}.")
        for member, item in value.items():
            if member not in shape["members"]:
                raise invalid(f"{name} has no {member}.")
            _check(member, item, shape["members"][member]["shape"])
