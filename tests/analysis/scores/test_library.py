import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider

from analysis.scores import Frequencies, Reward, advantages, cider, corpus_scores, item_scores, self_cider

sentences = st.lists(st.sampled_from("abcd"), max_size=7).map(" ".join)
sets = st.lists(sentences, min_size=1, max_size=4)
corpora = st.lists(st.tuples(sentences, sets), min_size=1, max_size=5).map(
    lambda items: [list(side) for side in zip(*items, ("a b", ["a e"]), strict=True)]
)
REFERENCES = [["left man"], ["blue bus", "the bus"], ["dog"]]


def coco(scorer, candidates, references, **options):
    results = {i: [text] for i, text in enumerate(candidates)}
    return scorer.compute_score(dict(enumerate(references)), results, **options)


@settings(max_examples=60)
@given(corpora)
def test_any_corpus_scores_as_in_pycocoevalcap(corpus):
    each, whole = item_scores(*corpus), corpus_scores(*corpus)
    (bleu,), (bleus,) = coco(Bleu(1), *corpus, verbose=0)
    mean, ciders = coco(Cider(), *corpus)
    assert_allclose([*each["bleu1"], whole["bleu1"]], [*bleus, bleu], atol=1e-8)
    assert_allclose([*each["cider"], whole["cider"]], [*ciders, mean], atol=1e-9)
    assert_allclose(cider(*corpus, corpus=Frequencies(corpus[1])), ciders, atol=1e-9)


@settings(max_examples=40)
@given(corpora)
def test_a_reward_is_the_weighted_sum_of_scores_with_one_more_word(corpus):
    candidates, references = corpus
    ended = [f"{text} eos" for text in candidates], [[f"{text} eos" for text in each] for each in references]
    expected = 2 * coco(Cider(), *ended)[1] + 0.5 * np.array(coco(Bleu(1), *ended, verbose=0)[1][0])
    found = Reward(references, {"cider": 2, "bleu1": 0.5})(candidates, references)
    assert_allclose(found[:, 0], expected, atol=1e-8)


@settings(max_examples=40)
@given(st.lists(sets, min_size=1, max_size=4))
def test_diversity_depends_on_neither_order_nor_other_sets(many):
    frequencies = Frequencies([["a b"], ["a c d"], ["e"]])
    alone = [self_cider([texts[::-1]], frequencies)[0] for texts in many]
    assert_allclose(self_cider(many, frequencies), alone, atol=1e-6)


def test_more_words_than_sixteen_bits_hold_do_not_collide():
    references = [" ".join(f"w{i}x{j}" for j in range(7)) for i in range(10_000)]
    candidates = [references[i - i % 2] for i in range(10_000)]
    assert_allclose(cider(candidates, references, corpus=references), [10, 0] * 5_000)


def test_diversity_runs_from_identical_to_disjoint():
    found = self_cider([["man in red"] * 5, ["p", "q", "r"], ["p q r s", *"tuvw"]], REFERENCES)
    assert found.tolist() == [0, pytest.approx(1), pytest.approx(math.log(3) / math.log(5))]


def test_large_sets_worked_through_in_pieces_score_the_same(monkeypatch):
    monkeypatch.setattr("analysis.scores.diversity.CELLS", 4)
    assert_allclose(self_cider([["p", "q"], ["p", "p"], ["q", "r"]], REFERENCES), [1, 0, 1])


def test_what_cannot_be_known_is_undefined_and_not_zero():
    assert math.isnan(corpus_scores(["man"], [["man"]])["cider"])
    assert np.isnan(self_cider([["", "..."], ["man"], []], REFERENCES)).all()
    found = item_scores([[], "man", "dog", "bus"], [["man"], [], ["dog"], ["car"]])
    assert_allclose(found[["bleu1", "cider"]], [[np.nan] * 2, [np.nan] * 2, [1, 2.5], [0, 0]])
    assert item_scores([], []).shape == (0, 4)


def test_an_outside_corpus_gives_one_item_a_score():
    assert cider(["Left man."], [["left man"]], corpus=REFERENCES) == pytest.approx([5])


def test_a_large_set_weighs_no_more_than_a_small_one():
    assert corpus_scores([["man"] * 9, ["cat"]], [["man"], ["dog"]])["bleu1"] == pytest.approx(0.5)


def test_an_advantage_leaves_its_own_sample_out():
    assert advantages([[1, 2, 6]]).tolist() == [[-3, -1.5, 4.5]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cider(["man"], REFERENCES), "for 1 items, but references for 3"),
        (lambda: cider({1: ["man"]}, {1: ["man"]}), "not a dict"),
        (lambda: Reward([["man"]]), "at least two items"),
        (lambda: Reward(REFERENCES, {"rouge": 1}), "cider, bleu1, meteor"),
        (lambda: Reward(REFERENCES)([["a"], ["a", "b", "c"]], REFERENCES[:2]), "same number of samples"),
        (lambda: advantages([[1], [2]]), "at least two samples"),
    ],
)
def test_a_mistaken_call_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
