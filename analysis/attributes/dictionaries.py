"""Which words are English, and which are another language's, by pyspellchecker's counts of film subtitles."""

from functools import cache

from spellchecker import SpellChecker

COMMON = 1e-5
"""The share of English words from which a word is never held against a text, as "die" and "la" are not."""
IN_USE = {"de": 0, "es": 1e-6, "fr": 1e-6, "it": 1e-6, "nl": 1e-6, "pt": 1e-6}
"""The share of another language's words from which a word is one of it. German nouns have no true counts."""
LEAD = 20
"""How many times commoner than in English it must be there."""


def _shares(language: str) -> dict[str, float]:
    counts = SpellChecker(language=language).word_frequency
    return {word: count / counts.total_words for word, count in counts.items()}


@cache
def english() -> dict[str, float]:
    """Gives each English word's share of running text."""
    return _shares("en")


@cache
def foreign() -> frozenset[str]:
    """Gives the words that belong to another language far more than to English. This takes seconds."""
    return frozenset(
        word
        for language, least in IN_USE.items()
        for word, share in _shares(language).items()
        if share >= max(least, LEAD * english().get(word, 0))
    )
