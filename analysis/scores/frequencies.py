"""How rare each n-gram is: the inverse document frequencies that CIDEr and Self-CIDEr weigh by."""

import math
from itertools import repeat

import numpy as np
import pandas as pd

from analysis.scores.ngrams import ORDERS, Counts, Floats, Lexicon, Sets, count_ngrams


class Frequencies:
    """Document frequencies counted once, from the references of each item in `corpus`."""

    def __init__(self, corpus: Sets, *, end_token: bool = False) -> None:
        counts = count_ngrams(None, corpus, end_token=end_token)
        self._rarity = own_rarity(counts)
        self._unseen = _largest_weight(counts)
        self._words, self._starts = counts.lexicon.words, counts.lexicon.starts
        self._pairs = [pd.Index(pairs) for pairs in counts.lexicon.pairs]

    @property
    def defined(self) -> bool:
        return not math.isnan(self._unseen)

    def rarity(self, lexicon: Lexicon) -> Floats:
        """Give the weight of each n-gram of another text."""
        words = np.fromiter(map(self._words.get, lexicon.words, repeat(-1)), np.int64, len(lexicon.words))
        found = [words]
        for ours, theirs in zip(self._pairs, lexicon.pairs, strict=True):
            prefix, last = np.divmod(theirs, len(words))
            prefix, last = found[-1][prefix], words[last]
            pairs = np.where((prefix < 0) | (last < 0), -1, prefix * len(self._words) + last)
            found.append(ours.get_indexer(pd.Index(pairs)).astype(np.int64))
        places = np.concatenate(found)
        starts = np.repeat(self._starts[:-1], [len(each) for each in found])
        return np.where(places < 0, self._unseen, self._rarity[places + starts])


def own_rarity(counts: Counts) -> Floats:
    """Give the weight of each n-gram, going by the references that were counted along with it."""
    seen = counts.gram[counts.run_start[counts.run_references > 0]]
    documents = np.bincount(seen, minlength=counts.lexicon.starts[-1])
    everywhere = documents == np.count_nonzero(counts.n_references)
    # The two logarithms may round differently, and normalising would blow that trace up into a match.
    return np.asarray((_largest_weight(counts) - np.log(np.maximum(documents, 1))) * ~everywhere)


def _largest_weight(counts: Counts) -> float:
    """Weigh an unseen n-gram. It is undefined with one item, or with references that have no word."""
    items = np.count_nonzero(counts.n_references)
    return math.log(items) if items > 1 and counts.gram[~counts.in_candidate].any() else math.nan


def unit_weights(counts: Counts, corpus: Sets | Frequencies | None) -> Floats | None:
    """Weigh one occurrence of each entry, once each order of its sentence has length 1.

    None if the corpus leaves the weights undefined.
    """
    if corpus is None:
        rarity = own_rarity(counts)
    else:
        rarity = (corpus if isinstance(corpus, Frequencies) else Frequencies(corpus)).rarity(counts.lexicon)
    if math.isnan(rarity[0]):
        return None
    weights = rarity[counts.gram]
    vector = counts.sentence * ORDERS + counts.order
    norms = np.sqrt(np.bincount(vector, (weights * counts.times) ** 2))
    norms[norms == 0] = 1
    return np.asarray(weights / norms[vector])
