"""Between words and the numbers that a network sees."""

from collections import Counter
from collections.abc import Iterable, Sequence

from torch import Tensor

from analysis.scores import tokenize
from generators.errors import GeneratorError
from generators.models import EOS, UNK

FIRST_WORD = UNK + 1


def common_words(texts: Iterable[str], min_count: int) -> list[str]:
    """Commonest first, then in alphabetical order."""
    counts = Counter(word for text in texts for word in tokenize(text))
    words = sorted((word for word in counts if counts[word] >= min_count), key=lambda w: (-counts[w], w))
    if not words:
        raise GeneratorError(
            f"No word occurs {min_count} times in the training references; lower --min-count."
        )
    return words


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self._words = [""] * FIRST_WORD + list(words)
        self._numbers = {word: number for number, word in enumerate(words, FIRST_WORD)}

    def __len__(self) -> int:
        return len(self._words)

    def numbers(self, text: str, max_length: int) -> list[int]:
        return [*(self._numbers.get(word, UNK) for word in tokenize(text)[:max_length]), EOS]

    def texts(self, sequences: Tensor) -> list[list[str]]:
        """From `[targets, n, length]`."""
        words = self._words
        return [
            [" ".join([words[number] for number in row if number >= FIRST_WORD]) for row in rows]
            for rows in sequences.tolist()
        ]
