"""Who may accept a HIT."""

from collections.abc import Iterable, Sequence
from typing import Any

from marketplace.errors import Busy, Refused
from mturk.client import Client

LOCALE = "00000000000000000071"
APPROVAL_RATE = "000000000000000000L0"
HITS_APPROVED = "00000000000000000040"


def requirements(
    keep_out: str, countries: Sequence[str], min_approval_rate: int | None, min_approved: int | None
) -> list[dict[str, Any]]:
    """Holders of the qualification `keep_out` may not accept. Anyone may preview."""
    found = [_requirement(keep_out, "DoesNotExist")]
    if countries:
        found.append(_requirement(LOCALE, "In", LocaleValues=[{"Country": code} for code in countries]))
    for kind, least in ((APPROVAL_RATE, min_approval_rate), (HITS_APPROVED, min_approved)):
        if least is not None:
            found.append(_requirement(kind, "GreaterThanOrEqualTo", IntegerValues=[least]))
    return found


def ensure_type(client: Client, name: str, description: str) -> str:
    """The id of our qualification type of this name, which is made if need be."""
    try:
        made = client.call(
            "CreateQualificationType", Name=name, Description=description, QualificationTypeStatus="Active"
        )
    except Refused as error:
        ours = {"Query": name, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
        for kind in client.each("ListQualificationTypes", "QualificationTypes", **ours):
            if kind["Name"] == name:
                return str(kind["QualificationTypeId"])
        if error.code == "QualificationTypeAlreadyExists":
            raise Busy("MTurk's search does not show the new qualification yet.") from None
        raise
    return str(made["QualificationType"]["QualificationTypeId"])


def grant(client: Client, kind: str, workers: Iterable[str]) -> None:
    """To those who lack it, and without an e-mail. The service keeps the list, so that we need not."""
    if missing := set(workers):
        holders = client.each(
            "ListWorkersWithQualificationType", "Qualifications", QualificationTypeId=kind, Status="Granted"
        )
        missing -= {row["WorkerId"] for row in holders}
    for worker in sorted(missing):
        client.call(
            "AssociateQualificationWithWorker",
            QualificationTypeId=kind,
            WorkerId=worker,
            IntegerValue=1,
            SendNotification=False,
        )


def _requirement(kind: str, comparator: str, **values: Any) -> dict[str, Any]:
    return {"QualificationTypeId": kind, "Comparator": comparator, "ActionsGuarded": "Accept", **values}
