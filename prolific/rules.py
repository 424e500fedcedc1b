"""Prolific's published limits."""

from decimal import Decimal

LEAST_HOURLY = {"GBP": Decimal("6.00"), "USD": Decimal("8.00")}
RECOMMENDED_HOURLY = {"GBP": Decimal("9.00"), "USD": Decimal("12.00")}
SHORTEST_REJECTION = 100
