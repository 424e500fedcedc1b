"""CIDEr-D: Vedantam, Zitnick and Parikh (2015), "CIDEr: Consensus-based image description evaluation"."""

import numpy as np

from analysis.scores.metric import Metric, Scores, Texts, averaged
from analysis.scores.ngrams import ORDERS, Counts, Floats

SIGMA = 6


class CiderD(Metric):
    name, label, range = "cider", "CIDEr", (0, 10)
    meaning = "CIDEr-D likewise, with frequencies from the references of the whole split."
    signature = {"cider": "D"}
    note = "CIDEr is CIDEr-D, with document frequencies from these targets' references."
    if_undefined = "CIDEr and Self-CIDEr are undefined: they need two targets, with words in references."

    def score(self, texts: Texts) -> Scores:
        return averaged(texts.counts.item_means(cider_d(texts.counts, texts.weights)))


def cider_d(counts: Counts, weights: Floats | None) -> Floats:
    """Give each candidate its score."""
    references = counts.n_references[counts.item[counts.is_candidate]]
    if weights is None:
        return np.full(len(references), np.nan)
    ours, theirs = counts.matches()
    candidate, times = counts.sentence[ours], counts.times[theirs]
    overlap = np.minimum(counts.times[ours], times) * times * weights[ours] * weights[theirs]
    gap = np.abs(counts.length[candidate] - counts.length[counts.sentence[theirs]])
    penalties = np.exp(-(np.arange(gap.max(initial=0) + 1) ** 2) / (2 * SIGMA**2))
    sums = np.bincount(candidate, overlap * penalties[gap], len(counts.item))[counts.is_candidate]
    return np.asarray(10 / ORDERS * sums / np.where(references, references, np.nan))
