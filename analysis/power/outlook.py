"""What a design can detect, on the default assumptions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.power import sentences
from analysis.power.assumptions import Assumptions, assumed_of, targets_in
from analysis.power.plan import Size, size, targets_needed


class Outlook(NamedTuple):
    assumed: Assumptions
    size: Size | None
    needed: int | None

    def note(self) -> str:
        needed = sentences.what_is_needed(self.assumed, self.needed)
        return f"{needed} {sentences.what_it_detects(self.assumed, self.size)}" if self.size else needed


def outlook(design: Mapping[str, Any]) -> Outlook | None:
    """Plan for a design as it stands, or give None if it compares nothing or the draw has sized it."""
    if len(design["systems"]) < 2 or design.get("detect"):
        return None
    assumed, targets = assumed_of(design), targets_in(design)
    return Outlook(assumed, size(assumed, targets) if targets else None, targets_needed(assumed))
