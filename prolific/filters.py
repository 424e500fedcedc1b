"""Who may take part, as Prolific's filters."""

from collections.abc import Sequence

from marketplace.errors import Refused
from prolific.client import Client
from prolific.countries import choice_for
from prolific.records import Filter

COUNTRY = "current-country-of-residence"
APPROVAL_RATE = "approval_rate"
APPROVALS = "approval_numbers"
BLOCK_LIST = "custom_blocklist"


def build_filters(
    client: Client,
    countries: Sequence[str] = (),
    approval_rate: int | None = None,
    approvals: int | None = None,
    blocked: Sequence[str] = (),
) -> list[dict[str, object]]:
    """Checked against the account's own list, so that no requirement is silently dropped."""
    offered = {f.filter_id: f for f in client.filters()} if countries or approval_rate or approvals else {}

    def named(name: str) -> Filter:
        if name not in offered:
            raise Refused(f"Prolific does not offer the filter {name} to this account.")
        return offered[name]

    chosen: list[dict[str, object]] = []
    if countries:
        values = [choice_for(code, named(COUNTRY).choices or {}) for code in dict.fromkeys(countries)]
        chosen.append({"filter_id": COUNTRY, "selected_values": values})
    for name, least in ((APPROVAL_RATE, approval_rate), (APPROVALS, approvals)):
        if least:
            most = named(name).max
            if isinstance(most, int | float) and least > most:
                raise Refused(f"Prolific's filter {name} goes up to {most}, not {least}.")
            bounds = {"lower": least} | ({} if most is None else {"upper": most})
            chosen.append({"filter_id": name, "selected_range": bounds})
    if blocked:
        chosen.append({"filter_id": BLOCK_LIST, "selected_values": list(blocked)})
    return chosen
