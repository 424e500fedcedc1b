"""Rewards for self-critical training: Rennie, Marcheret, Mroueh, Ross and Goel (2017), "Self-critical
sequence training for image captioning", with the baseline of Luo (2020), "A better variant of self-critical
sequence training"."""

from collections.abc import Mapping
from contextlib import AbstractContextManager

import numpy as np
from numpy.typing import ArrayLike

from analysis.scores.bleu import bleu_from, bleu_statistics
from analysis.scores.cider_d import cider_d
from analysis.scores.frequencies import Frequencies, unit_weights
from analysis.scores.meteor import meteor_from, meteor_statistics
from analysis.scores.meteor_program import Meteor
from analysis.scores.ngrams import Floats, Sets, count_ngrams

REWARDS = ("cider", "bleu1", "meteor")


class Reward(AbstractContextManager["Reward"]):
    """Scores samples with document frequencies fixed from `corpus`, the training references.

    `weights` makes the reward a sum, such as {"cider": 1, "bleu1": 0.5}; the default is CIDEr-D alone.
    The end token counts as a word in CIDEr-D and BLEU-1, so that stopping mid-phrase costs something.
    With METEOR, Java runs until `close`, or the end of a `with` block.
    """

    def __init__(
        self, corpus: Sets, weights: Mapping[str, float] | None = None, *, end_token: bool = True
    ) -> None:
        weights = {"cider": 1.0} if weights is None else weights
        self._weights = {name: weight for name, weight in weights.items() if weight}
        if not self._weights or set(weights) - set(REWARDS):
            raise ValueError(f"A reward weighs one or more of {', '.join(REWARDS)}; found {dict(weights)}.")
        self._end_token = end_token
        self._frequencies = Frequencies(corpus, end_token=end_token) if "cider" in self._weights else None
        if self._frequencies and not self._frequencies.defined:
            raise ValueError("CIDEr needs a corpus of at least two items, with words in their references.")
        self._meteor = Meteor() if "meteor" in self._weights else None

    def __call__(self, samples: Sets, references: Sets) -> Floats:
        """Give rewards shaped (items, samples), from equally many samples of each item and its references."""
        counts = count_ngrams(samples, references, end_token=self._end_token)
        size = counts.n_candidates.max(initial=0)
        if (counts.n_candidates != size).any() or not counts.n_references.all():
            raise ValueError("Every item needs the same number of samples, and at least one reference.")
        total = np.zeros(counts.n_candidates.sum())
        if self._frequencies:
            total += self._weights["cider"] * cider_d(counts, unit_weights(counts, self._frequencies))
        if "bleu1" in self._weights:
            total += self._weights["bleu1"] * bleu_from(bleu_statistics(counts))
        if self._meteor:
            rows = meteor_statistics(self._meteor, samples, references)
            total += self._weights["meteor"] * meteor_from(rows)
        return total.reshape(len(samples), size)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._meteor:
            self._meteor.close()


def advantages(rewards: ArrayLike) -> Floats:
    """Give each reward minus the mean of the others in its row."""
    values = np.asarray(rewards, dtype=float)
    if (size := values.shape[-1]) < 2:
        raise ValueError("An advantage needs at least two samples for each item.")
    return np.asarray(values - (values.sum(axis=-1, keepdims=True) - values) / (size - 1))
