"""The comparison of two studies' gaps."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from analysis.replication.agreement import Gap, change_between
from analysis.stats.sequential import boundaries
from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import Measure

ACCURACY = Measure("accuracy", "hit", (0, 1))


def gap(difference, error, level=0.05):
    half = norm.isf(level / 2) * error
    p = 2 * norm.sf(abs(difference) / error) * 0.05 / level
    return Gap(100, difference, difference - half, difference + half, 1 - level, p)


def test_one_significant_gap_beside_one_that_is_not_is_no_disagreement():
    # The errors are 3 and 4, so that of their difference is 5.
    change = change_between(gap(0.09, 0.03), gap(0.04, 0.04))
    assert change.agreement == "cannot tell"
    assert (change.low, change.high) == pytest.approx((-0.05 - 0.098, -0.05 + 0.098), abs=1e-5)


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [(0.1, 0.08, "agree"), (0.1, -0.1, "disagree"), (0.1, 0.3, "disagree"), (0, 0, "cannot tell")],
)
def test_the_verdict_is_the_same_either_way_round(first, second, word):
    one, other = gap(first, 0.02), gap(second, 0.02)
    orders = [(one, other), (other, one), (one.reversed(), other.reversed())]
    assert [change_between(*each).agreement for each in orders] == [word] * 3


def test_many_pairs_widen_the_interval_and_a_study_without_a_verdict_gives_none():
    assert change_between(gap(0, 0.03), gap(0, 0.04), pairs=5).high == pytest.approx(2.5758 * 0.05, abs=1e-5)
    change = change_between(gap(0.5, 0.01), Gap.of({"n": 9, "difference": -0.5}))
    assert (change.agreement, math.isnan(change.low)) == ("cannot tell", True)


def crowd_gap(rng, ease):
    """Judge each system once on each target, by twenty workers of uneven skill."""
    target, system = np.divmod(np.arange(ease.size), 2)
    worker = rng.permutation(20)[(target + 7 * system) % 20]
    hit = rng.logistic(size=ease.size) < ease.ravel() + rng.normal(0, 0.7, 20)[worker]
    rows = {"system": np.array(["a", "b"])[system], "ref_id": target, "image_id": target, "worker": worker}
    return Gap.of(compare_judgments(pd.DataFrame(rows | {"hit": hit}), [ACCURACY], ["a", "b"])[0])


def false_disagreements(runs, spread):
    """Give the share of pairs of crowds that disagree. `spread` is how much a text's quality varies."""
    rng, count = np.random.default_rng(1), 0
    for _ in range(runs):
        ease = rng.normal(0, 1, (150, 1)) + rng.normal([0.8, 0.3], spread, (150, 2))
        count += change_between(crowd_gap(rng, ease), crowd_gap(rng, ease)).agreement == "disagree"
    return count / runs


def test_two_crowds_on_the_same_stimuli_seldom_disagree():
    assert false_disagreements(150, spread=1) <= 0.05


@pytest.mark.parametrize("drift", [0, 1.5, 3, 5])
def test_the_level_holds_when_both_studies_stop_by_their_looks(drift):
    """Independent studies, which is the worst case: normal steps, stopped by the thresholds."""
    rng, rule, looks = np.random.default_rng(2), boundaries(5), np.arange(1, 6)
    errors = np.sqrt(5 / looks)
    means = drift + rng.normal(0, math.sqrt(5), (4000, 5)).cumsum(axis=1) / looks
    p = 2 * norm.sf(abs(means) / errors)
    ends = ((p < rule.difference) | (p > rule.futility) | (looks == 5)).argmax(axis=1)
    halves = norm.isf(np.array(rule.difference) / 2) * errors
    gaps = [
        Gap(1, m[k], m[k] - halves[k], m[k] + halves[k], 1 - rule.difference[k], 1)
        for m, k in zip(means, ends, strict=True)
    ]
    words = [change_between(*pair).agreement for pair in zip(gaps[::2], gaps[1::2], strict=True)]
    assert words.count("disagree") / len(words) <= 0.05
