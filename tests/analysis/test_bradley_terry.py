import math

import choix
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import t

from analysis.choices.standings import standings
from analysis.stats.bradley_terry import BradleyTerry
from benchmarks import choice_trust


def drawn(seed, systems=5, n=400):
    random = np.random.default_rng(seed)
    merit, (a, b) = (
        random.normal(size=systems),
        random.permuted(np.tile(np.arange(systems), (n, 1)), axis=1).T[:2],
    )
    seen = merit[a] - merit[b] + random.logistic(size=n)
    return a, b, np.where(abs(seen) < 0.4, 0.5, seen > 0)


def rows_of(a, b, scores, **keys):
    one = pd.DataFrame({"system": a, "opponent": b, "preference": scores})
    one = one.assign(**dict.fromkeys(["ref_id", "image_id", "worker"], one.index) | keys)
    return pd.concat([one, one.assign(system=b, opponent=a, preference=1 - one["preference"])])


@pytest.mark.parametrize("seed", range(5))
def test_strengths_are_those_of_choix_with_ties_as_half_wins(seed):
    a, b, scores = drawn(seed)
    wins = [(i, j) for i, j, s in zip(a, b, scores, strict=True) for _ in range(int(2 * s))]
    wins += [(j, i) for i, j, s in zip(a, b, scores, strict=True) for _ in range(int(2 - 2 * s))]
    expected = choix.ilsr_pairwise(5, wins, tol=1e-12, max_iter=1000)
    found = standings(rows_of(a, b, scores), range(5), 0.05)
    assert [found[n]["strength"] for n in range(5)] == pytest.approx(expected - expected.mean(), abs=1e-8)
    chances = [choix.probabilities([0, other], expected)[0] for other in range(1, 5)]
    assert found[0]["preference"] == pytest.approx(np.mean(chances))


def test_a_strengths_interval_is_the_clustered_sandwich_of_a_logistic_regression():
    a, b, scores = drawn(0, n=3000)
    pictures = np.arange(3000) // 3
    design = np.eye(5)[a] - np.eye(5)[b]
    model = sm.GLM(scores, design[:, :4] - design[:, 4:], sm.families.Binomial())
    error = model.fit(cov_type="cluster", cov_kwds={"groups": pictures}).bse[0]
    low, high = standings(rows_of(a, b, scores, image_id=pictures), range(5), 0.05)[0]["strength_interval"]
    assert (high - low) / 2 == pytest.approx(t.ppf(0.975, 999) * error, rel=0.02)


def test_the_model_allows_for_whom_a_system_met():
    """Weak wins three of four against hopeless, and middle only two of five against strong."""
    games = [("strong", "middle", 3, 2), ("middle", "weak", 2, 1), ("weak", "hopeless", 30, 10)]
    rows = [(a, b, float(n < won)) for a, b, won, lost in games for n in range(won + lost)]
    found = standings(
        rows_of(*map(list, zip(*rows, strict=True))), ["hopeless", "weak", "middle", "strong"], 0.05
    )
    assert np.diff([each["strength"] for each in found.values()]) == pytest.approx(np.log([3, 2, 3 / 2]))
    assert (np.diff([each["preference"] for each in found.values()]) > 0).all()


def test_a_system_that_always_wins_has_no_strength_but_a_share_with_an_interval():
    found = standings(rows_of(["a"] * 20, ["b"] * 20, [1.0] * 20), ["a", "b", "unseen"], 0.05)
    assert math.isnan(found["a"]["strength"])
    assert (found["a"]["preference"], found["b"]["preference"], found["unseen"]["n"]) == (1, 0, 0)
    assert found["a"]["interval"] == pytest.approx((20 / (20 + 1.96**2), 1), abs=1e-4)
    assert not BradleyTerry([0, 2], [1, 3], [0.5, 0.5], 4).exists


def test_few_workers_with_tastes_fool_the_classical_test_but_not_ours():
    rates = choice_trust.rates(choice_trust.Cell(3, 150, 9, 0.5, 3, 0.1), 300)
    assert rates["false positives"] < 0.075 < 0.15 < rates["classical false positives"]
