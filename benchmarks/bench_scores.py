"""Our scores beside pycocoevalcap's, on RefCOCO's text, with equal values. Needs REFSTUDY_TEST_DATA.

Both sides get the same tokenized strings, and take turns; the figure is the least CPU time of several rounds.
Ours still passes the text through its tokenizer, as it always does. Its Java tokenizer is never timed.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import Any

import numpy as np
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.cider.cider_scorer import CiderScorer, precook

from analysis.scores import Frequencies, Reward, cider, self_cider, tokenize
from benchmarks import refcoco_text

Sets = list[list[str]]
ROUNDS = 3
END = " <eos>"


def peer_cider(sets: Sets, references: Sets) -> Any:
    return Cider().compute_score(dict(enumerate(references)), dict(enumerate(sets)))[1]


def peer_scorer(corpus: Sets, end: str = "") -> Any:
    scorer = CiderScorer()
    for texts in corpus:
        scorer.cook_append("", [text + end for text in texts])
    scorer.compute_doc_freq()
    return scorer


class Batch(list[Any]):
    """pycocoevalcap takes N from the length of its references, so a batch has to report the corpus's."""

    corpus_size = 0

    def __len__(self) -> int:
        return self.corpus_size


def peer_reward(scorer: Any, corpus_size: int, samples: Sets, references: Sets) -> Any:
    """One entry a sample, as self-critical code makes them."""
    scorer.ctest, scorer.crefs = [], Batch()
    scorer.crefs.corpus_size = corpus_size
    for texts, theirs in zip(samples, references, strict=True):
        ended = [text + END for text in theirs]
        for text in texts:
            scorer.cook_append(text + END, ended)
    return np.reshape(scorer.compute_cider(), (len(samples), -1))


def peer_self_cider(scorer: Any, sets: Sets) -> list[float]:
    """Its n-grams and frequencies under a plain cosine, each vector and each pair worked out only once."""
    log_n, scores = np.log(len(scorer.crefs)), []
    for texts in sets:
        vectors = []
        for text in texts:
            orders: list[dict[Any, float]] = [{}, {}, {}, {}]
            for gram, times in precook(text).items():
                rarity = log_n - np.log(max(1.0, scorer.document_frequency[gram]))
                orders[len(gram) - 1][gram] = times * rarity
            vectors.append([(each, math.hypot(*each.values())) for each in orders])
        kernel = np.zeros((len(texts), len(texts)))
        for i, first in enumerate(vectors):
            for j, second in enumerate(vectors[: i + 1]):
                kernel[i, j] = sum(
                    sum(weight * b.get(gram, 0) for gram, weight in a.items()) / (norm_a * norm_b)
                    for (a, norm_a), (b, norm_b) in zip(first, second, strict=True)
                    if norm_a and norm_b
                )
        roots = np.sqrt(np.linalg.eigvalsh(kernel).clip(0))
        scores.append(-np.log(roots[-1] / roots.sum()) / np.log(len(texts)))
    return scores


def race(name: str, ours: Callable[[], Any], peer: Callable[[], Any], goal: int, tolerance: float) -> bool:
    times: dict[Callable[[], Any], list[float]] = {peer: [], ours: []}
    values = {}
    for side in [peer, ours, ours, ours] * ROUNDS:
        start = time.process_time()
        values[side] = side()
        times[side].append(time.process_time() - start)
    np.testing.assert_allclose(values[ours], values[peer], rtol=0, atol=tolerance, equal_nan=False)
    slow, fast = min(times[peer]), min(times[ours])
    print(f"{name:28} peer {slow:7.3f} s  ours {fast:6.4f} s  {slow / fast:3.0f}x (goal {goal}x)")
    return slow / fast >= goal


def tokenized(sets: Sets) -> Sets:
    return [[" ".join(tokenize(text)) for text in texts] for texts in sets]


def main() -> None:
    targets = refcoco_text.targets()
    Random(0).shuffle(targets)
    references = tokenized([target["references"] for target in targets])
    said = refcoco_text.ireg("testA") | refcoco_text.ireg("testB")
    tested = [target for target in targets if len(said.get(target["ref_id"], [])) == 5]
    sets = tokenized([said[target["ref_id"]] for target in tested])
    tested_references = tokenized([target["references"] for target in tested])
    training = [
        texts for texts, target in zip(references, targets, strict=True) if target["split"] == "train"
    ]

    # Only test targets have outputs, so the others borrow one.
    borrowed = cycle([text for texts in sets for text in texts])
    own = {target["ref_id"]: texts[0] for target, texts in zip(tested, sets, strict=True)}
    candidates = [[own.get(target["ref_id"]) or next(borrowed)] for target in targets]
    met = []
    for n, goal in [(5_000, 10), (50_000, 12)]:
        corpus = candidates[:n], references[:n]
        name = f"CIDEr-D, {len(corpus[0]):,} candidates"
        met.append(race(name, partial(cider, *corpus), partial(peer_cider, *corpus), goal, 1e-9))

    batch = sets[:128], tested_references[:128]
    peer = partial(peer_reward, peer_scorer(training, END), len(training), *batch)
    met.append(race("reward, 128 x 5 samples", partial(Reward(training), *batch), peer, 20, 1e-9))

    many = list(islice(cycle(sets), 5_000))
    ours = partial(self_cider, many, Frequencies(tested_references))
    peer_diversity = partial(peer_self_cider, peer_scorer(tested_references), many)
    met.append(race("Self-CIDEr, 5,000 sets of 5", ours, peer_diversity, 10, 1e-6))
    if not all(met):
        raise SystemExit("A score is slower than its goal.")


if __name__ == "__main__":
    main()
