"""How a quorum rule turns single votes into outcomes. It needs no numerical library."""

import math


def steepest_slope(quorum: int, judgments: int) -> float:
    """How fast the chance of a quorum can rise with the chance of one vote: 1.5 for two of three."""
    others, needed = judgments - 1, quorum - 1
    chance = needed / others if others else 0
    return judgments * math.comb(others, needed) * chance**needed * (1 - chance) ** (others - needed)
