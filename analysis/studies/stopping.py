"""Where a study with looks stands, by its stored decisions, and how a report says so."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.stats.sequential import Boundaries

SUBJECT = "The study"
OVERSTATES = "An early win tends to overstate the gap."
CANNOT_TELL = "Giving up means that the study cannot tell, not that the systems are equal."


class Stopping(NamedTuple):
    rule: Boundaries
    decisions: Sequence[Mapping[str, Any]]
    is_closed: bool

    @property
    def looks(self) -> int:
        return len(self.rule.difference)

    @property
    def look(self) -> int:
        """The last look that has been decided, or 0."""
        return len(self.decisions)

    @property
    def has_ended(self) -> bool:
        """Whether the rule has ended the study, early or at the last look."""
        return bool(self.decisions) and self.decisions[-1]["outcome"] != "continue"

    @property
    def stopped(self) -> str | None:
        """The outcome that ended the study before its last look, if one did."""
        return self.decisions[-1]["outcome"] if self.has_ended and self.look < self.looks else None

    def said(self, subject: str = SUBJECT) -> str:
        """Say how the study ended, or how far it has got."""
        at = f"look {self.look} of {self.looks}"
        if self.stopped == "difference":
            return f"{subject} stopped early, at {at}, on finding a difference. {OVERSTATES}"
        if self.stopped:
            return (
                f"{subject} gave up at {at}, as the gap was too small beside its uncertainty. {CANNOT_TELL}"
            )
        if self.has_ended:
            return f"{subject} ran to the last of its {self.looks} looks."
        where = f"after {at}" if self.look else f"before the first of its {self.looks} looks"
        state = f"was closed by hand {where}" if self.is_closed else f"is still running, {where}"
        return f"{subject} {state}. " + (
            "Results are as of that look." if self.look else "It has no verdict."
        )

    def warnings(self) -> list[str]:
        if self.has_ended:
            return []
        if self.is_closed:
            return ["INCOMPLETE: the study was closed by hand before its stopping rule had ended it."]
        return ["INTERIM: the study's stopping rule has not ended it yet."]


def stopping_of(study: Mapping[str, Any]) -> Stopping | None:
    """Read a study.json. A study without looks gives None."""
    if not study.get("boundaries"):
        return None
    is_closed = study["state"] == "closed" or 1 in study.get("ended_waves", [])
    return Stopping(Boundaries(**study["boundaries"]), study.get("decisions", []), is_closed)
