"""METEOR: Denkowski and Lavie (2014), "Meteor Universal: language specific translation evaluation for any
target language".

Meteor 1.5 itself aligns the words. Its English formula is applied here, so that counts can be pooled over
any choice of items without asking Java again. A token of another script, be it a word or a character,
counts as one content word, which matches only itself.
"""

from collections.abc import Iterable
from unicodedata import category

import numpy as np

from analysis import unspaced
from analysis.scores.meteor_program import STATISTICS, VERSION, Meteor, meteor_problem
from analysis.scores.metric import Metric, Scores, Texts
from analysis.scores.ngrams import Floats, Sets, as_lists
from analysis.scores.tokens import spaced

ALPHA, BETA, GAMMA = 0.85, 0.2, 0.6
MATCHERS = np.array([1.0, 0.6, 0.8, 0.6])
"""Exact, stem, synonym, paraphrase."""
CONTENT, FUNCTION = 0.75, 0.25
LAST_LATIN = "\u017e"
"""Meteor takes most letters after this one for punctuation, and splits words at them."""


class MeteorScore(Metric):
    name, label, needs, pools = "meteor", "METEOR", "Java", True
    meaning = f"Meteor {VERSION} likewise. Empty if it was not run."
    signature = {"meteor": VERSION}
    problem = staticmethod(meteor_problem)

    def __init__(self, program: Meteor | None = None) -> None:
        self.program = program or Meteor()

    def score(self, texts: Texts) -> Scores:
        return texts.pooled(meteor_statistics(self.program, texts.sets, texts.references), meteor_from)

    def close(self) -> None:
        self.program.close()


def meteor_statistics(program: Meteor, sets: Sets, references: Sets) -> Floats:
    """Give a row for each candidate against its best reference.

    Weighted lengths of candidate and reference, their weighted matches, chunks, and mean matched words.
    """
    requests: dict[tuple[str, ...], int] = {}
    places = []
    for candidates, texts in zip(as_lists(sets), as_lists(references), strict=True):
        theirs = _for_java(texts)
        for ours in _for_java(candidates):
            places.append(requests.setdefault((*theirs, ours), len(requests)) if theirs else -1)
    raw = np.vstack([program.align(list(requests)), np.full(STATISTICS, np.nan)])[places]

    lengths, function_words, chunks, matched = raw[:, :2], raw[:, 2:4], raw[:, 20], raw[:, 21:]
    matches = np.einsum("imws,m,w->is", raw[:, 4:20].reshape(-1, 4, 2, 2), MATCHERS, [CONTENT, FUNCTION])
    whole = (matched == lengths).all(axis=1) & (chunks == 1)
    weighted = CONTENT * (lengths - function_words) + FUNCTION * function_words
    return np.column_stack([weighted, matches, np.where(whole, 0, chunks), matched.mean(axis=1)])


def _for_java(texts: Iterable[str]) -> list[str]:
    """Tokenizes the texts so that Meteor's English normaliser leaves the tokens of other scripts whole."""
    return [text if text.isascii() else " ".join(map(_in_ascii, text.split())) for text in spaced(texts)]


def _in_ascii(token: str) -> str:
    """Spells such a token as a number that has no stem, synonym or paraphrase but itself."""
    is_foreign = any(each > LAST_LATIN and category(each)[0] in "LM" for each in token)
    return (
        "".join(f"u{ord(each):07d}" for each in token) if is_foreign or unspaced.occurs_in(token) else token
    )


def meteor_from(statistics: Floats) -> Floats:
    """Give the score of each row, be it one candidate's or a sum over many."""
    our_length, their_length, our_matches, their_matches, chunks, matched = statistics.T
    with np.errstate(divide="ignore", invalid="ignore"):
        precision, recall = our_matches / our_length, their_matches / their_length
        mean = precision * recall / (ALPHA * precision + (1 - ALPHA) * recall)
        return np.where(matched == 0, 0, mean * (1 - GAMMA * (chunks / matched) ** BETA))
