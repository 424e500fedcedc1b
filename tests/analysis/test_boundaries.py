import numpy as np
import pytest
from scipy import stats

from analysis.stats.sequential import boundaries, chances, repeated_p

# O'Brien and Fleming's constants, as in table 2.3 of Jennison and Turnbull's Group Sequential Methods.
CONSTANTS = {
    0.05: [1.960, 1.977, 2.004, 2.024, 2.040, 2.053, 2.063, 2.072, 2.080, 2.087],
    0.01: [2.576, 2.580, 2.595, 2.609, 2.621, 2.631, 2.640, 2.648, 2.654, 2.660],
}


@pytest.mark.parametrize("level", CONSTANTS)
def test_thresholds_match_the_published_table(level):
    found = [stats.norm.isf(boundaries(looks, level).difference[-1] / 2) for looks in range(1, 11)]
    assert found == pytest.approx(CONSTANTS[level], abs=6e-4)


def test_five_looks_have_the_thresholds_of_the_design():
    rule = boundaries(5)
    assert rule.difference == pytest.approx([0.000005, 0.00126, 0.00845, 0.0226, 0.0414], rel=0.03)
    assert rule.futility == pytest.approx([1, 0.84, 0.48, 0.19, 1], abs=0.005)


@pytest.mark.parametrize(("looks", "drift"), [(2, 0), (5, 2.9), (10, 1.5)])
def test_chances_match_simulated_walks(looks, drift):
    rule, sizes = boundaries(looks), np.arange(1, looks + 1)
    sums = np.random.default_rng(looks).normal(drift / looks**0.5, size=(10_000, looks)).cumsum(axis=1)
    ends = []
    for walk in 2 * stats.norm.sf(abs(sums) / sizes**0.5):
        outcomes = (rule.outcome(look, [p], [p]) for look, p in enumerate(walk, 1))
        ends.append(next((look, each) for look, each in enumerate(outcomes, 1) if each != "continue"))
    found = chances(rule, drift)
    assert np.mean([each == "difference" for _, each in ends]) == pytest.approx(
        found.ahead.sum() + found.behind.sum(), abs=0.015
    )
    assert np.mean([look for look, _ in ends]) / looks == pytest.approx(found.share_used, abs=0.01)


@pytest.mark.parametrize("looks", [2, 5, 10])
def test_a_repeated_p_is_the_level_whose_threshold_it_meets(looks):
    for level in CONSTANTS:
        for look, threshold in enumerate(boundaries(looks, level).difference, 1):
            assert repeated_p([threshold], look, looks) == pytest.approx([level], rel=1e-6)
    assert repeated_p([1, np.nan, 1e-100], 1, looks) == pytest.approx([1, np.nan, 0], nan_ok=True, abs=1e-9)


def test_a_study_goes_on_until_every_pair_is_decided():
    rule = boundaries(5)
    assert rule.outcome(3, [0.001, 0.3], [0.002, 0.3]) == "continue"
    assert rule.outcome(3, [0.001, 0.6], [0.002, 0.6]) == "difference"
    assert rule.outcome(3, [0.5, 0.6], [1, 1]) == "futility"
    assert rule.outcome(3, [np.nan], [np.nan]) == "continue"
