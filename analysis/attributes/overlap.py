"""How far two sets of properties agree."""

from collections.abc import Collection, Hashable, Set


def set_dice(a: Set[Hashable], b: Set[Hashable]) -> float:
    """Dice's coefficient: twice the shared members over all members. Two empty sets agree."""
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


def mention_dice(a: Set[str], b: Set[str], attributes: Collection[str]) -> float:
    """Kazemzadeh's measure: the share of `attributes` that both sets mention or both leave out."""
    if not attributes:
        raise ValueError("Agreement needs at least one attribute.")
    return sum((name in a) == (name in b) for name in attributes) / len(attributes)
