"""Self-CIDEr: Wang and Chan (2019), "Describing like humans: on diversity in image captioning".

This is the form of Luo and Shakhnarovich (2020), "Analysis of diversity-accuracy tradeoff in image
captioning": plain CIDEr is the similarity, so a set's order does not matter.
"""

import numpy as np

from analysis.scores.metric import Metric, Scores, Texts, averaged
from analysis.scores.ngrams import Counts, Floats, Ints

CELLS = 1 << 22
"""How many similarities are held at once."""


class SelfCider(Metric):
    name, label, of_sets = "self_cider", "Self-CIDEr", True
    meaning = "The set's Self-CIDEr, in Luo's form. Empty for a single expression."
    signature = {"self-cider": "luo"}
    note = "A set's members share their target's weight. Self-CIDEr is its diversity, from 0 to 1."

    def score(self, texts: Texts) -> Scores:
        return averaged(diversity(texts.counts, texts.weights))


def diversity(counts: Counts, weights: Floats | None) -> Floats:
    """Give each item's set its score."""
    sizes = counts.n_candidates
    scores = np.full(len(sizes), np.nan)
    if weights is None:
        return scores
    values = weights * counts.times
    for size in np.unique(sizes[sizes > 1]).tolist():
        alike, step = np.flatnonzero(sizes == size), max(1, CELLS // size**2)
        for start in range(0, len(alike), step):
            items = alike[start : start + step]
            scores[items] = _spread(_similarities(counts, values, items, size))
    return scores


def _similarities(counts: Counts, values: Floats, items: Ints, size: int) -> Floats:
    """Give the lower triangle of a matrix for each of `items`, whose sets all have one size."""
    chosen = np.zeros(len(counts.n_candidates), bool)
    chosen[items] = True
    members = chosen[counts.item] & counts.is_candidate
    entries = np.flatnonzero(members[counts.sentence])
    rows = (np.cumsum(members) - 1)[counts.sentence[entries]]
    columns, values, runs = rows % size, values[entries], np.append(counts.run[entries], -1)
    cells = np.zeros(len(items) * size * size)
    earlier, distance = np.arange(len(entries)), 0
    while len(earlier):
        later = earlier + distance
        np.add.at(cells, rows[later] * size + columns[earlier], values[later] * values[earlier])
        earlier, distance = earlier[runs[later + 1] == runs[earlier]], distance + 1
    return cells.reshape(-1, size, size)


def _spread(matrices: Floats) -> Floats:
    size = matrices.shape[1]
    eigenvalues = np.linalg.eigvalsh(matrices, UPLO="L")
    largest = eigenvalues[:, -1:]
    # The square root would turn rounding error into a diversity of 1e-8 for identical sentences.
    eigenvalues = np.where(eigenvalues > largest * size * np.finfo(float).eps, eigenvalues, 0)
    roots = np.sqrt(eigenvalues / np.where(largest > 0, largest, np.nan))
    return np.asarray(np.minimum(np.log(roots.sum(axis=1)) / np.log(size), 1))
