"""Counting the n-grams of many sentences at once, which is what makes every score fast.

An n-gram is numbered by the pair (number of its first n - 1 words, number of its last word). Numbers are
dense and exact, so nothing can collide, and a pair is bounded by the text's length whatever the vocabulary.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.scores.tokens import spaced

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Sets = Sequence[Sequence[str] | str]
"""For each item its expressions, or just the one."""

ORDERS = 4
END = "."
"""Word 0. It follows every sentence, and the tokenizer never gives it."""


@dataclass(frozen=True)
class Lexicon:
    words: dict[str, int]
    pairs: list[Ints]
    """For orders 2 and up, each n-gram as `prefix * len(words) + last word`."""

    @property
    def starts(self) -> Ints:
        """N-grams are numbered one order after another: where each order starts, and then their total."""
        return np.cumsum([0, len(self.words), *map(len, self.pairs)], dtype=np.int64)


@dataclass(frozen=True)
class Counts:
    """Sentences are numbered item by item, references before candidates.

    An entry is an n-gram in a sentence. Entries are sorted by n-gram and then by sentence, so those that
    can match, being one n-gram in one item, form a run with its references first.
    """

    lexicon: Lexicon
    n_references: Ints
    n_candidates: Ints
    # By sentence
    item: Ints
    length: Ints
    is_candidate: Flags
    # By entry
    gram: Ints
    order: Ints
    sentence: Ints
    times: Ints
    in_candidate: Flags
    run: Ints
    # By run
    run_start: Ints
    run_references: Ints

    def matches(self, entries: int | None = None) -> tuple[Ints, Ints]:
        """Give every pair of a candidate's entry and a reference's in one run, among the first `entries`."""
        ours = np.flatnonzero(self.in_candidate[:entries])
        runs = self.run[ours]
        return expand(ours, self.run_start[runs], self.run_references[runs])

    def item_means(self, values: Floats) -> Floats:
        """Average a value for each candidate over each set."""
        sums = np.bincount(self.item[self.is_candidate], values, len(self.n_candidates))
        return sums / np.where(self.n_candidates, self.n_candidates, np.nan)


def expand(labels: Ints, starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Pair each label with every number in its range."""
    shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return np.repeat(labels, sizes), shifts + np.arange(len(shifts))


def as_lists(sets: Sets) -> list[Sequence[str]]:
    if isinstance(sets, str | dict):
        raise TypeError(f"Expected a list with an entry for each item, not a {type(sets).__name__}.")
    return [[each] if isinstance(each, str) else each for each in sets]


def count_ngrams(sets: Sets | None, references: Sets | None, *, end_token: bool = False) -> Counts:
    """Tokenize and count. Either side may be None."""
    ours, theirs = (as_lists([] if side is None else side) for side in (sets, references))
    ours = list(repeat((), len(theirs))) if sets is None else ours
    theirs = list(repeat((), len(ours))) if references is None else theirs
    if len(ours) != len(theirs):
        raise ValueError(f"There are expressions for {len(ours)} items, but references for {len(theirs)}.")
    groups = list(chain.from_iterable(zip(theirs, ours, strict=True)))
    sizes = np.fromiter(map(len, groups), np.int64, len(groups))
    side = np.repeat(np.arange(len(groups)), sizes)
    item, is_candidate = side >> 1, (side & 1).astype(bool)

    words, tokens = _number_words(spaced(chain.from_iterable(groups)))
    spans = np.diff(np.flatnonzero(tokens == 0), prepend=-1)
    bits = len(spans).bit_length()
    if (ORDERS * len(tokens)) * max(len(words), 1 << bits) >= 1 << 63:
        raise OverflowError(f"{len(tokens):,} words are too many to score in one call.")
    lexicon, keys = _number_ngrams(words, tokens, spans, bits, end_token)

    keys.sort()
    firsts = np.flatnonzero(_changes(keys))
    times, keys = np.diff(firsts, append=len(keys)), keys[firsts]
    gram, sentence = keys >> bits, keys & ((1 << bits) - 1)
    opens = _changes(gram) | _changes(item[sentence])
    run_start, run = np.flatnonzero(opens), np.cumsum(opens) - 1
    in_candidate = is_candidate[sentence]
    return Counts(
        lexicon=lexicon,
        n_references=sizes[0::2],
        n_candidates=sizes[1::2],
        item=item,
        length=spans - (not end_token),
        is_candidate=is_candidate,
        gram=gram,
        order=np.repeat(np.arange(ORDERS), np.diff(np.searchsorted(gram, lexicon.starts))),
        sentence=sentence,
        times=times,
        in_candidate=in_candidate,
        run=run,
        run_start=run_start,
        run_references=np.bincount(run[~in_candidate], minlength=len(run_start)),
    )


def _number_words(sentences: list[str]) -> tuple[dict[str, int], Ints]:
    numbers: dict[str, int] = defaultdict(count(1).__next__, {END: 0})
    parts = [np.zeros(0, np.int64)]
    # A few thousand sentences at a time keep their words in the processor's cache.
    for start in range(0, len(sentences), 2048):
        words = f" {END} ".join([*sentences[start : start + 2048], ""]).split()
        parts.append(np.fromiter(map(numbers.__getitem__, words), np.int64, len(words)))
    return dict(numbers), np.concatenate(parts)


def _number_ngrams(
    words: dict[str, int], tokens: Ints, spans: Ints, bits: int, end_token: bool
) -> tuple[Lexicon, Ints]:
    """Code each occurrence of an n-gram as one integer: its number, then its sentence in the low `bits`."""
    sentence = np.repeat(np.arange(len(spans)), spans)
    is_word = tokens != 0
    extends = is_word if end_token else is_word & np.roll(is_word, -1)
    last = np.arange(len(tokens)) if end_token else np.flatnonzero(is_word)
    grams, start = tokens[last], len(words)
    keys, pairs = [grams << bits | sentence[last]], []
    for _ in range(ORDERS - 1):
        longer = np.flatnonzero(extends[last])
        last = last[longer] + 1
        grams, distinct = pd.factorize(grams[longer] * len(words) + tokens[last])
        keys.append((grams + start) << bits | sentence[last])
        pairs.append(distinct)
        start += len(distinct)
    return Lexicon(words, pairs), np.concatenate(keys)


def _changes(values: Ints) -> Flags:
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed
