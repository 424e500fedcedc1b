"""How a report says what screening and erasures have taken from a study."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

LEFT_OUT = {
    "stimuli_not_fully_judged": "stimuli not fully judged",
    "judgments_of_those": "judgments of those",
    "judged_again": "judgments of a system's target in a further wave, which that wave reports",
    "excluded": "answers of excluded workers",
    "late": "answers that came too late for a slot",
    "unfinished": "unfinished answers",
    "unconfirmed": "answers of workers whom the crowd service has not confirmed",
    "erased_workers": "workers who withdrew and had their answers erased",
    "dropped_stimuli": "stimuli whose text was erased",
}


def erased_texts(counts: Counter[str]) -> list[str]:
    """Give the warning for a study's `withdrawals`, if they took any texts."""
    parts = {
        "stimuli that are left out for it": counts["dropped_stimuli"],
        "stimuli whose judgments still count": counts["erased_stimuli"] - counts["dropped_stimuli"],
        "references that automatic scores no longer use": counts["erased_references"],
    }
    lost = ", ".join(f"{what} ({count:,})" for what, count in parts.items() if count)
    return [f"ERASED: a game's players have withdrawn their texts. This touches {lost}."] if lost else []


def screening_in_words(facts: Mapping[str, Any] | None) -> str:
    if not facts:
        return ""
    rules = ", or ".join(facts["rules"]) or "nothing"
    return (
        f" Hidden checks in each assignment: {facts['checks']}."
        f" Rules frozen at opening exclude for {rules}."
        f" Of {facts['workers']:,} workers, {facts['excluded_by_rule']:,} are excluded by rule and"
        f" {facts['excluded_by_hand']:,} by hand"
        + (f"; {facts['reinstated']:,} broke a rule and were reinstated." if facts["reinstated"] else ".")
    )
