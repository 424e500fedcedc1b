"""Every score of one system, kept in a form that can be pooled over any choice of items."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.scores.bleu import bleu_from, bleu_statistics
from analysis.scores.cider_d import cider_d
from analysis.scores.diversity import diversity
from analysis.scores.frequencies import Frequencies, unit_weights
from analysis.scores.meteor import meteor_from, meteor_statistics
from analysis.scores.meteor_program import Meteor, meteor_problem
from analysis.scores.ngrams import Counts, Floats, Sets, count_ngrams

METRICS = {"bleu1": "BLEU-1", "cider": "CIDEr", "meteor": "METEOR", "self_cider": "Self-CIDEr"}
HIGHEST = {"bleu1": 1, "cider": 10, "meteor": 1, "self_cider": 1}


class Scores(NamedTuple):
    items: Floats
    """NaN where undefined."""
    statistics: Floats
    """A row for each item, which `formula` turns into a score after averaging."""
    formula: Callable[[Floats], Floats]

    @property
    def corpus(self) -> float:
        rows = self.statistics[~np.isnan(self.items)]
        return float(self.formula(rows.mean(axis=0))) if len(rows) else np.nan


def averaged(items: Floats) -> Scores:
    return Scores(items, items[:, None], lambda rows: rows[..., 0])


def pooled(counts: Counts, rows: Floats, formula: Callable[[Floats], Floats]) -> Scores:
    """A set's members share one item's weight, so that large sets do not outvote small ones."""
    statistics = np.column_stack([counts.item_means(column) for column in rows.T])
    return Scores(counts.item_means(formula(rows)), statistics, formula)


def measure(
    sets: Sets, references: Sets, corpus: Sets | Frequencies | None, meteor: bool | Meteor
) -> dict[str, Scores]:
    counts = count_ngrams(sets, references)
    weights = unit_weights(counts, corpus)
    found = {
        "bleu1": pooled(counts, bleu_statistics(counts), bleu_from),
        "cider": averaged(counts.item_means(cider_d(counts, weights))),
        "meteor": averaged(np.full(len(sets), np.nan)),
        "self_cider": averaged(diversity(counts, weights)),
    }
    with ExitStack() as stack:
        if meteor is True and len(sets) and not meteor_problem():
            meteor = stack.enter_context(Meteor())
        if isinstance(meteor, Meteor):
            found["meteor"] = pooled(counts, meteor_statistics(meteor, sets, references), meteor_from)
    return found


def item_scores(
    sets: Sets, references: Sets, *, corpus: Sets | Frequencies | None = None, meteor: bool | Meteor = False
) -> pd.DataFrame:
    """A row for each item: bleu1, cider and meteor as means over its set, and the set's self_cider.

    Text is raw. `corpus` gives the document frequencies, and is `references` by default. `meteor=True`
    means if it is installed; a Java that then fails raises MeteorError. What is undefined is NaN.
    """
    found = measure(sets, references, corpus, meteor)
    return pd.DataFrame({name: scores.items for name, scores in found.items()})


def corpus_scores(
    sets: Sets, references: Sets, *, corpus: Sets | Frequencies | None = None, meteor: bool | Meteor = False
) -> dict[str, float]:
    """The figures that papers print. BLEU-1 and METEOR pool counts, so they are not means of items."""
    return {name: scores.corpus for name, scores in measure(sets, references, corpus, meteor).items()}


def cider(sets: Sets, references: Sets, *, corpus: Sets | Frequencies | None = None) -> Floats:
    """Each item's CIDEr-D, as the mean over its set."""
    counts = count_ngrams(sets, references)
    return counts.item_means(cider_d(counts, unit_weights(counts, corpus)))


def self_cider(sets: Sets, corpus: Sets | Frequencies) -> Floats:
    """Each set's diversity, from 0 (all the same) to 1."""
    counts = count_ngrams(sets, None)
    return diversity(counts, unit_weights(counts, corpus))
