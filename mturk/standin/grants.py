"""The operations on a requester's own qualifications."""

from marketplace.errors import Refused
from mturk.standin.limits import paged
from mturk.standin.market import Market
from mturk.standin.records import Json, new_id


def create_type(market: Market, given: Json) -> Json:
    if any(kind["Name"] == given["Name"] for kind in market.kinds.values()):
        raise Refused(
            "You have a QualificationType with this name already.", "QualificationTypeAlreadyExists"
        )
    kind: Json = given | {"QualificationTypeId": new_id(), "CreationTime": market.now, "IsRequestable": True}
    market.kinds[kind["QualificationTypeId"]] = kind
    return {"QualificationType": kind}


def list_types(market: Market, given: Json) -> Json:
    query = given.get("Query", "").lower()
    shown = [kind for kind in market.kinds.values() if market.shows(kind["CreationTime"])]
    return paged([kind for kind in shown if query in kind["Name"].lower()], "QualificationTypes", given)


def associate(market: Market, given: Json) -> Json:
    _holders(market, given)[given["WorkerId"]] = {
        "QualificationTypeId": given["QualificationTypeId"],
        "WorkerId": given["WorkerId"],
        "IntegerValue": given.get("IntegerValue", 1),
        "GrantTime": market.now,
        "Status": "Granted",
    }
    if given.get("SendNotification", True):
        market.emailed.append(given["WorkerId"])
    return {}


def list_holders(market: Market, given: Json) -> Json:
    rows = [row for row in _holders(market, given).values() if given.get("Status") != "Revoked"]
    return paged(rows, "Qualifications", given)


def _holders(market: Market, given: Json) -> dict[str, Json]:
    if (kind := given["QualificationTypeId"]) not in market.kinds:
        raise Refused(f"QualificationType {kind} does not exist.", "QualificationTypeDoesNotExist")
    return market.grants[kind]
