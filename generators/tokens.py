"""The tokens that a model learns to write, and how many it needs. No torch."""

from collections.abc import Callable, Iterable

from analysis import unspaced
from analysis.scores.tokens import tokenize, treebank_words
from generators.settings import MOST_TOKENS

Splitter = Callable[[str], list[str]]


def model_tokens(text: str) -> list[str]:
    """Gives the tokens that scores count, and the dots that a model must write between Tibetan syllables."""
    first, *others = map(tokenize, text.split(unspaced.TSHEG))
    return first + [token for syllable in others for token in (unspaced.TSHEG, *syllable)]


def splitter(*, by_character: bool) -> Splitter:
    """Gives what cuts a text into a model's tokens. `by_character` is as in the model's manifest."""
    return model_tokens if by_character else treebank_words


def length_for(references: Iterable[str], usual: int) -> int:
    """Raises the usual limit on length, which counts words, to fit references that go by character."""
    lengths = (len(model_tokens(text)) for text in references if unspaced.occurs_in(text))
    return max(usual, min(max(lengths, default=0), MOST_TOKENS))
