"""Tells whether the tagger can read a speaker, since it would take each word of another language for a noun.

Expressions are too short for a language identifier, and players misspell. So each expression's words are
looked up, and a speaker is judged on how many expressions are not English, and how many words show it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from analysis import unspaced
from analysis.attributes import dictionaries
from analysis.attributes.tagger import Tagger
from analysis.messages import UserError

SIZEABLE = 0.05
"""The share of foreign expressions from which a speaker is refused."""
PROOF_OF_MOST, PROOF_OF_SOME = 4, 6
"""The points that distinct words must add up to: 2 for another language's, and 1 for one in no dictionary."""
# Numbers, signs, single letters and abbreviations such as "tv" belong to any language.
_is_neutral = re.compile(r"[a-z]|[b-df-hj-np-tv-xz]+|\W.*|[a-z\d]*\d[a-z\d]*").fullmatch


class LanguageError(UserError, ValueError):
    """Some text is neither English nor covered by the word lists. The message is for the user."""


class Foreign(NamedTuple):
    """How many of a speaker's expressions are neither English nor covered by the word lists."""

    expressions: int
    total: int
    words: Counter[str]
    """The words that gave them away."""

    @property
    def is_sizeable(self) -> bool:
        """Tells whether to refuse the speaker. A few misspelt words must not condemn a tiny sample."""
        most = 2 * self.expressions > self.total
        if not most and self.expressions < max(2, SIZEABLE * self.total):
            return False
        if not all(map(_is_latin, self.words)):
            return True
        return sum(1 + _is_foreign(word) for word in self.words) >= (PROOF_OF_MOST if most else PROOF_OF_SOME)

    def __str__(self) -> str:
        words = ", ".join(repr(word[:30]) for word, _ in self.words.most_common(5))
        return f"{self.expressions:,} of {self.total:,} expressions, with words such as {words}"


class _Expression(NamedTuple):
    """The words of an expression that say something of its language."""

    listed: int
    common: list[str]
    """The unlisted words that are common in English."""
    rare: list[str]
    times: int

    @property
    def is_one_latin_word(self) -> bool:
        return not self.listed and not self.common and len(self.rare) == 1 and _is_latin(self.rare[0])


def foreign_in(texts: Iterable[str], tagger: Tagger, categories: Iterable[str | None] = ()) -> Foreign:
    """Counts the expressions that the tagger cannot read. `categories` are nouns that any speaker may use."""
    counts = Counter(texts)
    found = [(each, words) for each in _doubtful(counts, tagger, categories) if (words := _giveaways(each))]
    # Lone nouns travel between languages, so they count only where most of the text is foreign.
    if 2 * sum(each.times for each, _ in found) <= counts.total():
        found = [(each, words) for each, words in found if not each.is_one_latin_word]
    uses = Counter[str]()
    for each, words in found:
        uses.update(dict.fromkeys(words, each.times))
    return Foreign(sum(each.times for each, _ in found), counts.total(), uses)


def _doubtful(counts: Counter[str], tagger: Tagger, categories: Iterable[str | None]) -> list[_Expression]:
    """Gives the expressions that the English dictionary cannot clear.

    If they are too few to matter, only those in other alphabets are kept, which need no further dictionary.
    """
    names = {word for name in set(categories) for word in tagger.split(name or "") if _is_latin(word)}
    every = (_sorted_words(text, times, tagger) for text, times in counts.items())
    doubtful = [
        each for each in every if _outweigh(each.rare, each.listed) and not names.issuperset(each.rare)
    ]
    if sum(each.times for each in doubtful) >= SIZEABLE * counts.total():
        return doubtful
    return [each for each in doubtful if not all(map(_is_latin, each.rare))]


def _sorted_words(text: str, times: int, tagger: Tagger) -> _Expression:
    words = [word for word in tagger.split(text) if not _is_neutral(word)]
    unlisted, english = [word for word in words if word not in tagger.listed], dictionaries.english()
    common = [word for word in unlisted if english.get(word, 0) >= dictionaries.COMMON]
    rare = [word for word in unlisted if english.get(word, 0) < dictionaries.COMMON]
    return _Expression(len(words) - len(unlisted), common, rare, times)


def _giveaways(expression: _Expression) -> list[str]:
    """Gives the words that show an expression to be foreign, or none if it may be English after all."""
    odd = [word for word in expression.rare if word not in dictionaries.english() or _is_foreign(word)]
    # A common English word counts half, since German has "Ball" and "Block" too.
    english = expression.listed + sum(not _is_foreign(word) for word in expression.common) / 2
    # One word that is in no dictionary is a name or a slip.
    return odd if _outweigh(odd, english) and (len(odd) > 1 or _is_foreign(odd[0])) else []


def _outweigh(words: list[str], english: float) -> bool:
    """Tells whether the words count for more than the English ones.

    A lone "sombrero" never does. In a script without spaces, two characters are taken for a word.
    """
    if len(words) == 1 and words[0] in dictionaries.english():
        return False
    return sum((len(word) + 1) // 2 if unspaced.occurs_in(word) else 1 for word in words) > english


def _is_foreign(word: str) -> bool:
    return not _is_latin(word) or word in dictionaries.foreign()


def _is_latin(word: str) -> bool:
    return word.isascii() or all("LATIN" in unicodedata.name(c, "") for c in word if c.isalpha())
