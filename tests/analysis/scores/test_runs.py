import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from analysis.scores.bleu import bleu_from
from analysis.scores.metric import Scores, averaged
from analysis.scores.runs import gap_over_runs, over_runs
from analysis.scores.uncertainty import difference, estimate


def runs_of(rows):
    return [averaged(np.array(row, float)) for row in rows]


def test_the_terms_are_the_mean_squares_of_a_two_way_anova():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    random = np.random.default_rng(1)
    values = random.gamma(2, size=12) + random.normal(size=(4, 1)) + random.normal(size=(4, 12))
    run, picture = np.indices(values.shape).reshape(2, -1)
    frame = pd.DataFrame({"y": values.ravel(), "run": run, "picture": picture})
    squares = anova_lm(ols("y ~ C(run) + C(picture)", frame).fit())["mean_sq"] / values.size
    found = over_runs(runs_of(values), range(12))
    assert found.of_pictures.error**2 == pytest.approx(squares["C(picture)"])
    assert found.luck == (pytest.approx((squares["C(run)"], 3, squares["Residual"])),)
    assert (found.value, found.sd) == pytest.approx((values.mean(), values.mean(axis=1).std(ddof=1)))


def test_an_interval_worked_by_hand():
    # Pictures average 2, 6 and 10, with no skew, and runs 4 and 8. A run's residuals are 0, 1 and -1.
    # So the mean squares are 32 for pictures, 24 for runs and 2 for the rest, over six cells.
    found = over_runs(runs_of([[0, 5, 7], [4, 7, 13]]), ["a", "b", "c"])
    half = math.sqrt(4.3027**2 * 32 / 6 + 12.7062 * (12.7062 * 24 - 1.96 * 2) / 6)
    assert found.interval() == pytest.approx((6 - half, 6 + half), abs=1e-3)


def test_where_only_runs_differ_the_test_is_students_on_the_runs():
    a, b = np.array([[1.3], [1.9], [1.5]]), np.array([[1.0], [1.4], [1.3]])
    pictures = np.linspace(0, 1, 50)
    found = gap_over_runs(runs_of(a + pictures * (1 + 1e-6)), runs_of(b + pictures), range(50), paired=True)
    theirs = stats.ttest_rel(a.ravel(), b.ravel())
    assert found.p() == pytest.approx(theirs.pvalue, rel=1e-4)
    assert found.interval() == pytest.approx(tuple(theirs.confidence_interval()), abs=1e-5)


@pytest.mark.parametrize("shift", [None, 0, 0.25])
def test_single_runs_get_the_interval_and_test_of_score(shift):
    random = np.random.default_rng(2)
    a, pictures = random.gamma(1, size=40), random.integers(15, size=40)
    b = random.gamma(1, size=40) if shift is None else a - shift
    ours, theirs = (
        gap_over_runs(runs_of([a]), runs_of([b]), pictures, paired=False),
        difference(a - b, pictures),
    )
    assert (ours.p(), *ours.interval()) == pytest.approx((theirs.p(), *theirs.interval()), nan_ok=True)
    assert over_runs(runs_of([a]), pictures).interval() == pytest.approx(
        estimate(averaged(a), pictures).interval()
    )


def test_a_pooled_score_is_tested_on_the_gap_that_the_table_shows():
    # A wins the short expressions, which weigh little in corpus BLEU: 30 of 110 words against 50.
    a, b = (np.array([[short, 1, 1], [long, 10, 10]] * 10, float) for short, long in ((1, 2), (0, 5)))
    first, second = (Scores(bleu_from(rows), rows, bleu_from) for rows in (a, b))
    gap = gap_over_runs([first], [second], range(20), paired=False)
    assert (first.items - second.items).mean() > 0
    assert gap.value == pytest.approx((30 - 50) / 110)
    assert gap.interval()[1] < 0


def test_too_few_pictures_leave_the_value_without_an_interval():
    gap = gap_over_runs(runs_of([[1, 3], [2, 4]]), runs_of([[1, math.nan]]), ["a", "b"], paired=False)
    assert gap.value == 1.5
    assert np.isnan([gap.p(), *gap.interval()]).all()


@settings(max_examples=60)
@given(
    st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 5), st.booleans(), st.sampled_from([0, 0.1, 1])
)
def test_the_interval_reaches_0_at_p_and_is_never_narrower_than_for_pictures_alone(seed, m, n, paired, luck):
    random = np.random.default_rng(seed)
    a, b = (
        runs_of(random.gamma(1, size=(runs, 20)) + luck * random.normal(size=(runs, 1)))
        for runs in (m, m if paired else n)
    )
    gap, back = (gap_over_runs(*pair, np.arange(20) // 2, paired=paired) for pair in ((a, b), (b, a)))
    p = gap.p()
    assert back.p() == pytest.approx(p)
    assert p >= gap.of_pictures.p() - 1e-12
    for level in (0.001, 0.05, p * 0.99, min(1, p * 1.01)):
        low, high = gap.interval(level)
        assert (low > 0 or high < 0) == (p < level)


@pytest.mark.parametrize(("runs", "pictures"), list(product([2, 3, 10], [2, 3, 2000])))
def test_a_huge_gap_still_has_a_p_that_agrees_with_its_interval(runs, pictures):
    a, b = np.random.default_rng(3).gamma(1, size=(2, runs, pictures))
    gap = gap_over_runs(runs_of(a + 1000), runs_of(b), range(pictures), paired=False)
    assert gap.interval(gap.p() * 1.01)[0] > 0 > gap.interval(gap.p() * 0.99)[0]
