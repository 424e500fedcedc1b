"""What is known of a study's language, from Unicode's CLDR. Babel is loaded only when it is asked."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from babel import Locale


@lru_cache(maxsize=100)
def locale_of(code: str) -> "Locale":
    """Give the language's conventions, or else the usual ones for its script, or else those of English."""
    from babel import Locale, UnknownLocaleError

    language, *rest = code.split("-")
    for each in (code, *(f"und-{part}" for part in rest if len(part) == 4), language):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(each, sep="-")
    return Locale("en")


def direction_of(code: str) -> str:
    return locale_of(code).text_direction


def name_of(code: str) -> str:
    """Give a language's English name, with its code where that says more."""
    name = locale_of("en").languages.get(code.partition("-")[0], "the language")
    return f"{name} ({code})" if "-" in code or name == "the language" else str(name)


def language_sentence(design: Mapping[str, Any]) -> str:
    """Say for a write-up which language the pages were in, and who translated them."""
    own, ours = (design.get(key, {}).get("texts", {}) for key in ("catalogue", "frozen_catalogue"))
    changed = sum(ours.get(key) != text for key, text in own.items())
    start = f"The pages were in {name_of(design.get('language', 'en'))}"
    if ours:
        but = f", with {changed:,} of its texts replaced by our own" * bool(changed)
        return f"{start}; their built-in wording came from Refstudy's model-translated catalogue{but}."
    return start + "; their built-in wording came from our own catalogue" * bool(own) + "."
