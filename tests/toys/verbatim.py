"""A toy metric, which is the worked example of docs/contributor/metrics.md."""

import numpy as np

from analysis.scores.metric import Metric, Scores, Texts, averaged


class Verbatim(Metric):
    name, label, range = "verbatim", "Verbatim", (0, 100)
    meaning = "The percentage of the set's expressions that repeat a reference exactly."
    signature = {"verbatim": "exact"}

    def score(self, texts: Texts) -> Scores:
        pairs = zip(texts.sets, texts.references, strict=True)
        return averaged(np.array([100 * np.mean([t in theirs for t in ours]) for ours, theirs in pairs]))
