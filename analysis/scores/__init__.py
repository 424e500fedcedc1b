"""Automatic scores of expressions against references. Text goes in raw, and what is undefined is NaN."""

from analysis.scores.frequencies import Frequencies
from analysis.scores.measurements import cider, corpus_scores, item_scores, self_cider
from analysis.scores.meteor_program import Meteor, MeteorError, meteor_problem
from analysis.scores.reward import Reward, advantages
from analysis.scores.tokens import tokenize

__all__ = [
    "Frequencies",
    "Meteor",
    "MeteorError",
    "Reward",
    "advantages",
    "cider",
    "corpus_scores",
    "item_scores",
    "meteor_problem",
    "self_cider",
    "tokenize",
]
