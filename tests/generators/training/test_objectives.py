"""The losses, against expectations worked out over every expression that a tiny model can say."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gmean

from generators.models import build_model
from generators.models.config import ModelConfig
from generators.models.speaker import BOS, EOS, PAD, UNK, Features
from generators.training.objectives import cross_entropy, geometric_advantages, reinforce
from generators.vocabulary import Vocabulary, common_words
from tests.generators.models.tiny import forced
from tests.generators.world import examples, tiny

WORDS = Vocabulary(["a", "b"])
A, B = 4, 5
SAYABLE = [[word, EOS] for word in (A, B)] + [list(pair) for pair in product((A, B), repeat=2)]
REWARDS = {"a": 3.0, "b": 1.0, "a a": 0.5, "a b": 2.0, "b a": 0.0, "b b": 1.5}


def set_up(arch, targets):
    torch.manual_seed(0)
    shape = {"target_size": 2, "region_size": 2, "regions": 1, "width": 8, "layers": 1, "heads": 2}
    model = build_model(ModelConfig(arch=arch, vocabulary=len(WORDS), dropout=0, max_length=2, **shape))
    # With much of its mass on the banned token, a loss that forgot the ban would be far off.
    model.output.bias.data[UNK] = 2

    def batch(rows):
        return Features(torch.ones(len(rows), 2), torch.ones(len(rows), 1, 2))

    return model, SimpleNamespace(examples=targets, batch=batch)


def gradient(model, loss):
    return torch.cat([each.flatten() for each in torch.autograd.grad(loss, list(model.output.parameters()))])


@pytest.mark.parametrize("arch", ["lstm", "lstm-att", "transformer"])
@pytest.mark.parametrize("objective", ["scst", "multi-sample"])
def test_the_policy_gradient_is_that_of_the_expected_reward(arch, objective):
    model, inputs = set_up(arch, examples(3000))
    settings = tiny(tiny(), objective=objective, samples=5)

    def reward(sets, references):
        return np.array([[REWARDS[text] for text in texts] for texts in sets])

    part = reinforce(inputs, WORDS, settings, reward)(model, range(3000), 1)
    chances = model.log_likelihood(model.encode(inputs.batch([0])), torch.tensor([SAYABLE])).exp()[0]
    assert chances.sum().item() == pytest.approx(1)
    expected = chances @ torch.tensor(list(REWARDS.values()))
    assert part.reward / 3000 == pytest.approx(expected.item(), abs=0.03)
    ours, exact = gradient(model, part.loss / 3000), gradient(model, -expected)
    assert (ours - exact).norm() < 0.08 * exact.norm()


@pytest.mark.parametrize("objective", ["scst", "multi-sample"])
def test_the_baseline_cancels_a_reward_that_every_expression_gets(objective):
    model, inputs = set_up("lstm", examples(4))
    part = reinforce(
        inputs, WORDS, tiny(tiny(), objective=objective), lambda sets, _: np.ones(np.shape(sets))
    )
    part(model, range(4), 1).loss.backward()
    assert not any(each.grad.any() for each in model.parameters() if each.grad is not None)


def test_cross_entropy_sums_every_token_of_every_reference():
    [one, two] = examples(2)
    model, inputs = set_up(
        "lstm", [one._replace(references=["A b!", "zebra"]), two._replace(references=["b"])]
    )
    part = cross_entropy(inputs, WORDS, tiny())(model, [0, 1], 1)
    memory, expected = model.encode(inputs.batch([0])), 0
    for tokens in ([A, B, EOS], [UNK, EOS], [B, EOS]):
        steps = forced(model, memory, torch.tensor([[[BOS, *tokens[:-1]]]]), bans=False)[0, 0].log_softmax(1)
        expected -= sum(steps[place, token].item() for place, token in enumerate(tokens))
    assert (part.loss.item(), part.weight) == (pytest.approx(expected), 7)


@given(st.lists(st.just(0.0) | st.floats(0.01, 10), min_size=2, max_size=6))
def test_the_geometric_baseline_leaves_one_out(rewards):
    expected = [each - gmean(np.delete(rewards, place)) for place, each in enumerate(rewards)]
    assert geometric_advantages(np.array([rewards]))[0] == pytest.approx(expected, abs=1e-9)


def test_words_are_counted_as_scores_count_them_and_long_references_are_cut():
    assert common_words(["The man's hat.", "the HAT", "a hat"], 2) == ["hat", "the"]
    assert WORDS.numbers("a c b a", 3) == [A, UNK, B, EOS]
    assert WORDS.texts(torch.tensor([[[B, A, EOS], [A, EOS, PAD]]])) == [["b a", "a"]]
