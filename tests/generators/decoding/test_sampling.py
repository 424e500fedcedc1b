import math
from collections import Counter

import numpy as np
import pytest
import torch
from scipy import stats

from generators.decoding.choices import draw
from generators.decoding.sampling import streams, uniforms
from generators.models.speaker import Features
from tests.generators.decoding import plain
from tests.generators.models.tiny import ARCHS, tiny


def fixed(*probabilities):
    """A network that says one word, with these probabilities."""
    model, features = tiny(words=len(probabilities), targets=1, max_length=1)
    model.output.weight.data.zero_()
    model.output.bias.data[4:] = torch.tensor(probabilities).log()
    return model, features


def words_drawn(spec, *probabilities):
    return {text[0] - 4 for text in plain.run(*fixed(*probabilities), spec, 500)[0]}


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize(
    ("spec", "temperature", "cut"),
    [
        ("sample", 1, {}),
        ("sample:temperature=0.5", 0.5, {}),
        ("top-k:k=2", 1, {"k": 2}),
        ("nucleus:q=0.7", 1, {"q": 0.7}),
        ("nucleus:q=0.9", 1, {"q": 0.9}),
    ],
)
def test_whole_expressions_come_as_often_as_their_probability_says(arch, spec, temperature, cut):
    model, features = tiny(arch, targets=1, max_length=3)
    (table,) = plain.tables(model, features, temperature)
    language = plain.everything(plain.truncated(table, **cut))
    copies = Features(features.target.expand(200, -1), features.regions.expand(200, -1, -1))
    counts = Counter(text for members in plain.run(model, copies, spec, 40) for text in members)
    assert set(counts) <= set(language)
    expected = 8000 * np.exp(list(language.values()))
    found = np.array([counts[text] for text in language])
    common = min((expected >= 10).sum(), len(expected)) - 1
    pooled = [np.append(row[:common], row[common:].sum()) for row in (found, expected)]
    assert stats.chisquare(*pooled).pvalue > 0.001


def test_a_small_nucleus_of_a_flat_distribution_keeps_its_proportions():
    weights = np.linspace(2, 1, 200) / 300
    size = int(np.searchsorted(weights.cumsum(), 0.05)) + 1
    counts = Counter(text[0] - 4 for text in plain.run(*fixed(*weights), "nucleus:q=0.05", 4000)[0])
    assert set(counts) == set(range(size))
    expected = 4000 * weights[:size] / weights[:size].sum()
    assert stats.chisquare([counts[word] for word in range(size)], expected).pvalue > 0.001


@pytest.mark.parametrize(
    ("q", "expected"),
    [(0.000001, {2}), (0.4, {2}), (0.4001, {2, 0}), (0.7, {2, 0}), (0.9, {2, 0, 3}), (1, {0, 1, 2, 3})],
)
def test_a_nucleus_stops_at_a_mass_of_exactly_q(q, expected):
    assert words_drawn(f"nucleus:q={q}", 0.3, 0.1, 0.4, 0.2) == expected


@pytest.mark.parametrize(
    ("spec", "expected"), [("nucleus:q=0.5", {1, 2}), ("top-k:k=2", {1, 2}), ("top-k:k=1", {1})]
)
def test_ties_go_to_the_earlier_word(spec, expected):
    assert words_drawn(spec, 0.1, 0.3, 0.3, 0.3) == expected


@pytest.mark.parametrize("spec", ["nucleus:q=1", "top-k:k=9", "top-k:k=1000"])
def test_cutting_nothing_is_plain_sampling(spec):
    model, features = tiny()
    assert plain.run(model, features, spec, 20) == plain.run(model, features, "sample", 20)


def test_a_k_beyond_the_allowed_words_draws_no_banned_token():
    assert words_drawn("top-k:k=6", 0.5, 0.25, 0.25) == {0, 1, 2}


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("spec", ["greedy", "top-k:k=1", "nucleus:q=0.01", "diverse-beam"])
def test_the_narrowest_settings_take_the_best_word_at_every_step(arch, spec):
    model, features = tiny(arch)
    expected = [
        list(plain.everything(plain.truncated(table, k=1))) for table in plain.tables(model, features)
    ]
    assert plain.run(model, features, spec, 1) == expected


def test_the_least_and_greatest_random_numbers_draw_tokens_that_have_weight():
    weights = torch.rand(1000, 5, generator=torch.Generator().manual_seed(0)) * torch.tensor([0, 1, 1, 1, 0])
    for number, token in [(0.0, 1), (1 - 2**-24, 3)]:
        assert draw(weights.cumsum(1), torch.full((1000,), number)).tolist() == [token] * 1000


def test_neighbouring_seeds_members_steps_and_attempts_get_unrelated_uniform_numbers():
    keys = streams([*range(4999), 2**63 - 1], 2)
    places = [uniforms(keys, time, attempt).reshape(-1, 2).T for time in (0, 1) for attempt in (0, 1)]
    series = np.concatenate([*places, np.roll(places[0], 1, axis=1)])
    assert stats.kstest(series[:8].ravel(), "uniform").pvalue > 0.001
    assert np.abs(np.corrcoef(series) - np.eye(10)).max() < 4 / math.sqrt(5000)
