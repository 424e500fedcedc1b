"""The boxes that simulated workers draw."""

from evalsite.studies.models import StudyTarget
from evalsite.studies.simulation.persona import Persona


def honest_box(meant: list[float], target: StudyTarget, persona: Persona) -> list[float]:
    """Draw around an object with a slightly unsteady hand."""
    x, y, width, height = meant
    left, right = _edges(x, width, target.width, persona)
    top, bottom = _edges(y, height, target.height, persona)
    return [left, top, right - left, bottom - top]


def _edges(start: float, length: float, side: int, persona: Persona) -> tuple[int, int]:
    first, last = (round(edge + persona.random.gauss(0, 0.04 * length)) for edge in (start, start + length))
    first = min(max(first, 0), side - 1)
    return first, min(max(last, first + 1), side)


def careless_box(width: int, height: int, persona: Persona) -> list[float] | None:
    if persona.kind == "can't find":
        return None
    if persona.kind == "whole picture":
        return [0, 0, width, height]
    random = persona.random
    wide, high = (side * random.uniform(0.15, 0.7) for side in (width, height))
    across, down = (0.5, 0.5) if persona.kind == "centre" else (random.random(), random.random())
    return [(width - wide) * across, (height - high) * down, wide, high]
