import numpy as np
import pytest
from scipy import optimize, stats

from analysis.scores.metric import averaged
from analysis.scores.uncertainty import estimate

SKEWED = np.array([0, 0, 0.1, 0.1, 0.2, 0.3, 0.3, 0.5, 0.9, 1.4, 3.0])


def test_with_a_picture_each_and_a_tail_away_from_zero_the_test_is_students():
    assert estimate(averaged(SKEWED), range(11)).p() == pytest.approx(stats.ttest_1samp(SKEWED, 0).pvalue)


@pytest.mark.parametrize("sign", [1, -1])
def test_p_is_five_percent_at_either_end_of_the_interval(sign):
    for end in estimate(averaged(sign * SKEWED), range(11)).interval():
        assert estimate(averaged(sign * SKEWED - end), range(11)).p() == pytest.approx(0.05)


def test_a_long_tail_stretches_the_interval_on_its_own_side_only():
    low, high = estimate(averaged(SKEWED), range(11)).interval()
    k = stats.skew(SKEWED) / np.sqrt(11)
    t = optimize.brentq(
        lambda t: t + k * t**2 / 3 + k**2 * t**3 / 27 + k / 6 - stats.t.ppf(0.025, 10), -99, 0
    )
    assert low == pytest.approx(stats.ttest_1samp(SKEWED, 0).confidence_interval().low)
    assert high == pytest.approx(SKEWED.mean() - t * stats.sem(SKEWED))


def test_copies_of_a_target_in_one_picture_add_no_certainty():
    thrice = estimate(averaged(np.tile(SKEWED, 3)), np.tile(range(11), 3))
    assert thrice.interval() == pytest.approx(estimate(averaged(SKEWED), range(11)).interval())


@pytest.mark.parametrize(("values", "pictures"), [([1.0, 2.0], [7, 7]), ([0.0, 0.0, np.nan], [1, 2, 3])])
def test_one_picture_or_no_spread_gives_no_interval(values, pictures):
    assert np.isnan(estimate(averaged(np.array(values)), pictures).interval()).all()
