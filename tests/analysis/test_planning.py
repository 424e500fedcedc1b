from dataclasses import replace
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import sem, t
from statsmodels.stats.power import TTestPower

from analysis.power.assumptions import assume, planned_measures
from analysis.power.designs import both_designs
from analysis.power.effort import effort
from analysis.power.formulas import power, power_of_means, power_of_shares
from analysis.power.pilot import spread_of
from analysis.power.plan import smallest_gap, targets_affordable, targets_needed
from analysis.power.spread import Differences, largest_gap, success_rates
from analysis.power.stopping import shares_used
from benchmarks import bench_planned_looks as looks
from benchmarks.bench_planner import Cell, simulated_power, stated


@pytest.mark.parametrize(("n", "wins", "losses", "level"), [(40, 0.3, 0.1, 0.05), (25, 0.6, 0.02, 0.05 / 6)])
def test_the_power_for_shares_is_the_chance_of_every_table_whose_gap_passes_its_margin(
    n, wins, losses, level
):
    critical, gap = t.isf(level / 2, n - 1), wins - losses
    expected = sum(
        comb(n, a) * comb(n - a, b) * wins**a * losses**b * (1 - wins - losses) ** (n - a - b)
        for a in range(n + 1)
        for b in range(min(a, n - a + 1))
        if (a - b) / n > np.hypot(critical * sem([1] * a + [-1] * b + [0] * (n - a - b)), 0.1)
    )
    found = Differences(gap, wins + losses - gap**2)
    assert power_of_shares(found, n, critical, np.array([0.01]), np.zeros(1)) == pytest.approx(expected)


def test_without_a_part_for_workers_the_power_for_means_is_that_of_statsmodels():
    expected = TTestPower().power(0.4, 30, 0.025, alternative="larger")
    found = power_of_means(Differences(0.2, 0.25), 30, t.isf(0.025, 29), np.zeros(1))
    assert found == pytest.approx(expected, abs=1e-3)


def test_a_few_workers_who_do_everything_have_less_power_than_many():
    many = assume(gap=0.2)
    assert power(replace(many, assignments_per_worker=5), 100) < power(many, 100) - 0.05


@pytest.mark.parametrize(
    "cell",
    [
        Cell("task_success", 1.1, 60, systems=3),
        Cell("task_success", 0.8, 80, quorum=3, per_judgment=True),
        Cell("rating", 0.6, 80),
        Cell("click_success", 0.6, 80, shared=0, batch=5),
    ],
    ids=lambda cell: cell.measure,
)
def test_the_power_is_within_three_points_of_simulated_studies(cell):
    planned = power(stated(cell, 60_000), cell.targets)
    assert 0.5 < planned < 0.95
    assert planned == pytest.approx(simulated_power(cell, 1000, seed=1), abs=0.03)


def test_sixty_targets_rarely_show_five_points_and_many_hundreds_are_needed():
    assert 0.05 < power(assume(), 60) < 0.15
    # Simulated elsewhere, with SDs of 0.7, 0.7 and 0.6 under noise of 1, this took 4,670 judgments.
    simulated = assume(rate=0.775, agreement=0.98 / 2.34, consistency=0.36 / 2.34)
    assert effort(simulated, targets_needed(simulated)).judgments == pytest.approx(4670, rel=0.05)


def test_independent_workers_reach_a_quorum_by_the_binomial_law():
    rates = success_rates(assume(rate=0.7, gap=0.2, per_judgment=True, agreement=0, shared=0))
    assert rates["after_quorum"] == pytest.approx([3 * p**2 - 2 * p**3 for p in (0.6, 0.8)], abs=1e-4)


@settings(max_examples=25, deadline=None)
@given(
    st.sampled_from(list(planned_measures())), st.integers(2, 8), st.floats(0.05, 0.9), st.floats(0.5, 0.99)
)
def test_the_targets_needed_are_just_enough_for_the_gap(measure, systems, reach, wanted):
    assumed = assume(measure, systems=systems, power=wanted)
    assumed = replace(assumed, gap=reach * min(1, largest_gap(assumed)))
    needed = targets_needed(assumed)
    assert power(assumed, needed - 1) < wanted <= power(assumed, needed)
    assert smallest_gap(assumed, needed) <= assumed.gap + 1e-5


def test_the_cost_counts_practice_checks_and_fees_and_a_budget_is_never_passed():
    assumed = assume(systems=3, splits=2, shared=0.25, practice=2, checks=4, seconds=30, wage=9, fee=0.2)
    # 200 pictures with 2.5 stimuli each; 26 half minutes and one to read; 2.10 and its fee of 0.42.
    assert effort(assumed, 100) == (500, 1500, 75, 75, 14, 2.10, 189)
    assert (targets_affordable(assumed, 189), targets_affordable(assumed, 188.99)) == (100, 98)


def test_a_pilots_interval_holds_the_true_spread_and_narrows_with_its_size():
    random = np.random.default_rng(1)
    small, large = (
        np.array([spread_of(random.choice([-1, 0, 0, 0, 0, 1], n)).interval for _ in range(300)])
        for n in (30, 300)
    )
    for low, high in (small.T, large.T):
        assert np.mean((low < 3**-0.5) & (high > 3**-0.5)) > 0.92
    assert np.diff(large).mean() < np.diff(small).mean() / 2


@pytest.mark.parametrize(
    "cell", [looks.Cell("accuracy", 0.7, 180, per_picture=3), looks.Cell("accuracy", 0.8, 150, systems=3)]
)
def test_the_power_and_the_share_used_with_looks_are_those_of_simulated_studies(cell):
    assumed, (found, used) = looks.stated(cell, 60_000), looks.simulated(cell, 600, seed=1)
    assert power(assumed, cell.targets) == pytest.approx(found, abs=0.05)
    assert shares_used(assumed, cell.targets)[0] == pytest.approx(used, abs=0.03)


def test_five_looks_need_a_tenth_more_at_most_and_a_sixth_less_on_average():
    # The three factors were simulated elsewhere.
    fixed, looking = (assume("accuracy", judgments=1, looks=n) for n in (1, 5))
    most = targets_needed(looking) / targets_needed(fixed)
    usual = [most * share for share in shares_used(looking, targets_needed(looking))]
    assert [most, *usual] == pytest.approx([1.10, 0.83, 0.75], abs=0.025)


def test_the_two_designs_are_compared_on_the_same_systems():
    # Simulated elsewhere: 5 points of success are about 4.5 of accuracy, and take 0.41 of the judgments.
    cheaper, usual = both_designs(assume(rate=0.775, agreement=0.98 / 2.34, consistency=0.36 / 2.34))
    assert (cheaper.assumed.gap, usual.assumed.gap) == pytest.approx((0.045, 0.05), abs=0.002)
    assert cheaper.size.average.judgments / usual.size.effort.judgments == pytest.approx(0.41, abs=0.03)
    assert both_designs(cheaper.assumed)[1].size.targets == pytest.approx(usual.size.targets, rel=0.01)


def test_repeats_add_judgments_and_a_shared_picture_needs_further_workers():
    assumed = assume("accuracy", judgments=1, shared=0, repeated_share=0.1, targets_per_picture=5)
    assert effort(assumed, 100)[:4] == (200, 220, 20, 20)
