"""The nouns that people use for a category, and that are safe to say of any of its members."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

LEAST_USES = 5
LEAST_SHARE = 0.1
MOST_CLUSTERING = 1.25
MISSPELT = 0.85
"""A noun spelt this much like the category ("brocolli") is not another noun."""


def fit_nouns(heads: Iterable[tuple[str, Sequence[str]]]) -> dict[str, dict[str, int]]:
    """Uses of each noun by category, from each target's category and the head nouns that it was given.

    A synonym ("bike") is spread evenly over a category's targets, while a narrower noun ("woman") clusters
    on those that it is true of. We cannot see which those are, so a noun that clusters is left out.
    """
    by_category: dict[str, list[Counter[str]]] = defaultdict(list)
    for category, nouns in heads:
        by_category[category].append(Counter(nouns))
    return {category: safe for category in by_category if (safe := _safe(category, by_category[category]))}


def _safe(category: str, targets: Sequence[Counter[str]]) -> dict[str, int]:
    uses = Counter(noun for target in targets for noun in target.elements())
    safe: Counter[str] = Counter()
    for noun, count in uses.items():
        share = count / uses.total()
        if SequenceMatcher(a=noun, b=category).ratio() >= MISSPELT:
            safe[category] += count
        elif count >= LEAST_USES and share >= LEAST_SHARE:
            pairs = sum(target[noun] * (target.total() - 1) for target in targets)
            repeated = sum(target[noun] * (target[noun] - 1) for target in targets)
            if pairs and repeated / pairs <= MOST_CLUSTERING * share:
                safe[noun] += count
    return dict(sorted(safe.items()))
