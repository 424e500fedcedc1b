"""Lists and amounts of money, as the active language writes them."""

from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import get_language

from analysis.languages import locale_of
from evalsite.crowd.languages import ENGLISH

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def _language() -> str:
    return get_language() or ENGLISH


def _is_english() -> bool:
    return _language().partition("-")[0] == ENGLISH


def listed(words: Sequence[str]) -> str:
    if _is_english():
        return ", ".join(words)
    from babel.lists import format_list

    return format_list(words, locale=locale_of(_language()))


def money(amount: Decimal, currency: str) -> str:
    if _is_english():
        return f"{SYMBOLS[currency]}{amount:.2f}" if currency in SYMBOLS else f"{amount:.2f} {currency}"
    from babel.numbers import format_currency

    # Some currencies are usually written without decimals, which would round what was promised.
    return format_currency(amount, currency, locale=locale_of(_language()), currency_digits=False)
