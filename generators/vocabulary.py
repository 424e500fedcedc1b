"""Between words and the numbers that a network sees."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from torch import Tensor

from analysis import unspaced
from analysis.erasure import PLACEHOLDER
from analysis.messages import Option
from generators.errors import GeneratorError
from generators.manifest import Manifest
from generators.models.speaker import EOS, UNK
from generators.tokens import model_tokens, splitter

FIRST_WORD = UNK + 1


def common_words(texts: Iterable[str], min_count: int) -> list[str]:
    """Commonest first, then in alphabetical order."""
    counts = Counter(word for text in texts for word in model_tokens(text))
    words = sorted((word for word in counts if counts[word] >= min_count), key=lambda w: (-counts[w], w))
    if not words:
        least = Option("min_count", "Least word count")
        raise GeneratorError(
            f"No word occurs {min_count} times in the training references; lower ", least, "."
        )
    return words


class Vocabulary:
    """Numbers a model's words. `by_character` is as in its manifest."""

    def __init__(self, words: Sequence[str], *, by_character: bool = True) -> None:
        self._split = splitter(by_character=by_character)
        self._join = unspaced.join if by_character and unspaced.occurs_in_any(words) else " ".join
        self._words = [""] * FIRST_WORD + list(words)
        self._numbers = {word: number for number, word in enumerate(words, FIRST_WORD)}

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        return cls(manifest.words, by_character=manifest.by_character)

    def __len__(self) -> int:
        return len(self._words)

    def erased(self) -> list[int]:
        """Gives the numbers whose words have been erased, which a model must not write."""
        numbers = [number for number, word in enumerate(self._words) if word == PLACEHOLDER]
        if len(numbers) == len(self) - FIRST_WORD:
            raise GeneratorError("Every word of this model has been erased. Train another.")
        return numbers

    def numbers(self, text: str, max_length: int) -> list[int]:
        return [*(self._numbers.get(word, UNK) for word in self._split(text)[:max_length]), EOS]

    def texts(self, sequences: Tensor) -> list[list[str]]:
        """From `[targets, n, length]`."""
        words, join = self._words, self._join
        return [
            [join([words[number] for number in row if number >= FIRST_WORD]) for row in rows]
            for rows in sequences.tolist()
        ]
