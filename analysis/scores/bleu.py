"""BLEU-1: Papineni, Roukos, Ward and Zhu (2002), "BLEU: a method for automatic evaluation of machine
translation"."""

import numpy as np

from analysis.scores.metric import Metric, Scores, Texts
from analysis.scores.ngrams import Counts, Floats, expand


class Bleu1(Metric):
    name, label, pools = "bleu1", "BLEU-1", True
    meaning = "BLEU-1 against the target's references; for a set, the mean. Empty for human."

    def score(self, texts: Texts) -> Scores:
        return texts.pooled(bleu_statistics(texts.counts), bleu_from)


def bleu_statistics(counts: Counts) -> Floats:
    """Give a row for each candidate: its clipped matches, its length, and the nearest reference length."""
    unigrams = int(np.searchsorted(counts.order, 1))
    ours, theirs = counts.matches(unigrams)
    most = np.zeros(unigrams, np.int64)
    np.maximum.at(most, ours, counts.times[theirs])
    clipped = np.minimum(most, counts.times[:unigrams])
    matches = np.bincount(counts.sentence[:unigrams], clipped, len(counts.item))

    candidates = np.flatnonzero(counts.is_candidate)
    items = counts.item[candidates]
    sizes = counts.n_references + counts.n_candidates
    ours, theirs = expand(candidates, (np.cumsum(sizes) - sizes)[items], counts.n_references[items])
    gaps = counts.length[theirs] - counts.length[ours]
    # Ranks go 0, -1, +1, -2, +2, ..., so that the shorter reference wins a tie.
    best = np.full(len(counts.item), np.iinfo(np.int64).max)
    np.minimum.at(best, ours, 2 * np.abs(gaps) - (gaps < 0))
    nearest = counts.length + np.where(best % 2, -1, 1) * (best // 2 + best % 2)
    rows = np.column_stack([matches, counts.length, nearest])[candidates].astype(float)
    rows[counts.n_references[items] == 0] = np.nan
    return rows


def bleu_from(statistics: Floats) -> Floats:
    """Give the score of each row, be it one candidate's or a sum over many."""
    matches, length, nearest = statistics.T
    length = np.where(length == 0, 1, length)
    return np.asarray(matches / length * np.exp(np.minimum(0, 1 - nearest / length)))
