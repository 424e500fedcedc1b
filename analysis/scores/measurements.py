"""Running the registered metrics over texts, for reports and for the documented Python functions."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack, closing

import numpy as np
import pandas as pd

from analysis.messages import message_of
from analysis.scores.cider_d import cider_d
from analysis.scores.diversity import diversity
from analysis.scores.frequencies import Frequencies, unit_weights
from analysis.scores.meteor import MeteorScore
from analysis.scores.meteor_program import Meteor, meteor_problem
from analysis.scores.metric import Metric, MetricError, Scores, Texts, averaged
from analysis.scores.ngrams import Floats, Sets, count_ngrams
from analysis.scores.registry import METRICS, all_metrics, metric_named

Measured = dict[str, Scores]


class Measurer(ExitStack):
    """Starts each metric when it is first needed, and keeps it running until the `with` block ends."""

    def __init__(self) -> None:
        super().__init__()
        self.failures: dict[str, str] = {}
        """Why each metric that failed did so. It is not tried again."""
        self._running: dict[str, Metric] = {}

    def score(self, texts: Texts, names: Iterable[str]) -> Measured:
        """Score texts by those of the named metrics that work."""
        scores = Measured()
        for name in [each for each in names if each not in self.failures]:
            try:
                if name not in self._running:
                    self._running[name] = self.enter_context(closing(metric_named(name)()))
                scores[name] = self._running[name].score(texts)
            except MetricError as error:
                self.failures[name] = message_of(error)
        return scores

    def filled(self, scores: Measured, size: int) -> Measured:
        """Give every metric's scores, undefined for one that did not run or has failed since."""
        return _filled({name: each for name, each in scores.items() if name not in self.failures}, size)


def usual_metrics() -> list[str]:
    """Name the metrics that always run, as they need nothing started."""
    return [metric.name for metric in all_metrics() if not metric.needs]


def measure(batches: Iterable[Texts], optional: Collection[str]) -> tuple[list[Measured], dict[str, str]]:
    """Score each batch by the usual metrics and these optional ones, and say by name why any failed.

    A metric that fails is not tried again, and is left undefined in every batch.
    """
    with Measurer() as measurer:
        found = [(measurer.score(texts, [*usual_metrics(), *optional]), len(texts.sets)) for texts in batches]
    return [measurer.filled(scores, size) for scores, size in found], measurer.failures


def unmeasured(size: int) -> Measured:
    """Give so many items an undefined score by every metric."""
    return _filled({}, size)


def _filled(scores: Measured, size: int) -> Measured:
    """Put scores in the registry's order, with undefined ones for the metrics that did not run."""
    return {name: scores.get(name) or averaged(np.full(size, np.nan)) for name in METRICS}


def _measure_one(texts: Texts, meteor: bool | Meteor) -> Measured:
    """Serve the documented `meteor` argument, which may be the caller's own Java, and lets errors through."""
    running = [metric() for metric in all_metrics() if not metric.needs]
    with ExitStack() as stack:
        if meteor is True and texts.sets and not meteor_problem():
            meteor = stack.enter_context(Meteor())
        if isinstance(meteor, Meteor):
            running.append(MeteorScore(meteor))
        return _filled({metric.name: metric.score(texts) for metric in running}, len(texts.sets))


def item_scores(
    sets: Sets, references: Sets, *, corpus: Sets | Frequencies | None = None, meteor: bool | Meteor = False
) -> pd.DataFrame:
    """Give each item a row: bleu1, cider and meteor as means over its set, and the set's self_cider.

    Text is raw. `corpus` gives the document frequencies, and is `references` by default. `meteor=True`
    means if it is installed; a Java that then fails raises MeteorError. What is undefined is NaN.
    """
    found = _measure_one(Texts(sets, references, corpus), meteor)
    return pd.DataFrame({name: scores.items for name, scores in found.items()})


def corpus_scores(
    sets: Sets, references: Sets, *, corpus: Sets | Frequencies | None = None, meteor: bool | Meteor = False
) -> dict[str, float]:
    """Give the figures that papers print. BLEU-1 and METEOR pool counts, so they are not means of items."""
    found = _measure_one(Texts(sets, references, corpus), meteor)
    return {name: scores.corpus for name, scores in found.items()}


def cider(sets: Sets, references: Sets, *, corpus: Sets | Frequencies | None = None) -> Floats:
    """Give each item's CIDEr-D, as the mean over its set."""
    counts = count_ngrams(sets, references)
    return counts.item_means(cider_d(counts, unit_weights(counts, corpus)))


def self_cider(sets: Sets, corpus: Sets | Frequencies) -> Floats:
    """Give each set's diversity, from 0 (all the same) to 1."""
    counts = count_ngrams(sets, None)
    return diversity(counts, unit_weights(counts, corpus))
