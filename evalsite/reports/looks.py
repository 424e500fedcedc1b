"""A study's thresholds and stored decisions, as plain data."""

from typing import Any

from evalsite.reports.frames import in_order
from evalsite.studies.models import Study


def looks_of(study: Study) -> dict[str, Any]:
    """Give the keys of study.json that a study with looks has."""
    if not study.boundaries:
        return {}
    decisions = [
        {"look": each.number, "outcome": each.outcome, "decided_at": each.decided_at.isoformat()}
        | {"judgments": each.judgments, "digest": each.digest}
        | {"comparisons": [in_order(p | {s: study.label(p[s]) for s in "ab"}) for p in each.comparisons]}
        for each in study.looks.order_by("number")
    ]
    return {"boundaries": in_order(study.boundaries), "decisions": decisions}
