"""Amounts are decimals with two places, never floats."""

import re
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")
ZERO = Decimal("0.00")


def parse_amount(text: str) -> Decimal:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,2})?|\.[0-9]{1,2}", text.strip()):
        raise ValueError(f"{text!r} is not an amount such as 1.50: no sign, symbol or comma, and whole cents")
    return Decimal(text).quantize(CENT)


def rounded(amount: Decimal, how: str = ROUND_HALF_UP) -> Decimal:
    return amount.quantize(CENT, how)


def to_cents(amount: Decimal) -> int:
    if amount != rounded(amount):
        raise ValueError(f"{amount} is not a whole number of cents")
    return int(amount * 100)


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
