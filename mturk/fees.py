"""What MTurk adds to a payment."""

from decimal import Decimal

from marketplace.money import CENT, rounded

LARGE = 10
"""A HIT with this many assignments costs more, and a smaller one can never grow to it."""


def reward_fee(reward: Decimal, assignments: int) -> Decimal:
    """Give the fee for each approved assignment of a HIT that has so many."""
    percent = 20 + 20 * (assignments >= LARGE)
    return max(CENT, rounded(reward * percent / 100))


def bonus_fee(amount: Decimal) -> Decimal:
    return max(CENT, rounded(amount * 20 / 100))


def can_grow(assignments: int, more: int) -> bool:
    return assignments >= LARGE or assignments + more < LARGE
