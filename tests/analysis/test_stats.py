import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from analysis.boxes import Scenes, iou
from analysis.stats.correlation import Correlations
from analysis.stats.families import holm
from analysis.stats.intervals import crowd_interval, quorum_interval, wilson
from analysis.stats.paired import paired_t

boxes = st.tuples(st.integers(0, 12), st.integers(0, 12), st.integers(1, 12), st.integers(1, 12))


@given(boxes, boxes)
def test_iou_is_the_share_of_pixels_in_both_boxes(a, b):
    first, second = ({(x + i, y + j) for i in range(w) for j in range(h)} for x, y, w, h in (a, b))
    assert iou(a, b) == pytest.approx(len(first & second) / len(first | second))


@given(st.lists(st.tuples(boxes, st.lists(boxes, min_size=1, max_size=4)), min_size=1, max_size=4))
def test_many_boxes_at_once_get_the_overlaps_of_each_alone(cases):
    drawn = np.array([*(box for box, _ in cases), [math.nan] * 4], dtype=float)
    places = np.array([*range(len(cases)), 0])
    found = Scenes([scene for _, scene in cases]).overlaps(places, drawn)
    expected = [
        [iou(box, own), max((iou(box, o) for o in others), default=0)] for box, (own, *others) in cases
    ]
    assert np.transpose(found).tolist() == [*expected, [0, 0]]


def test_rounding_does_not_turn_an_exact_half_into_a_miss():
    assert {iou([x / 10, 0.7, 0.3, 0.1], [x / 10, 0.7, 0.6, 0.1]) for x in range(50)} == {0.5}


def test_rounding_is_no_difference_between_systems():
    assert math.isnan(paired_t([0.1 + 0.2] * 9, [0.3] * 9).p)


def test_an_undefined_p_stays_so_and_still_counts_in_the_family():
    assert list(holm([0.01, math.nan, 0.02])) == pytest.approx([0.03, math.nan, 0.04], nan_ok=True)


def test_independent_judgments_get_about_wilsons_interval():
    each = np.arange(600)
    assert crowd_interval(each < 490, each, each, (0, 1)) == pytest.approx(wilson(490, 600), abs=3e-4)


def test_copies_of_a_judgment_do_not_narrow_the_interval():
    targets = np.repeat(np.arange(600), 3)
    found = crowd_interval(targets < 490, targets, np.arange(1800), (0, 1))
    assert found == pytest.approx(wilson(490, 600), abs=3e-4)


def test_workers_who_differ_widen_the_interval_however_many_targets_there_are():
    workers = np.tile(np.arange(4), 500)
    low, high = crowd_interval(workers + 1, np.arange(2000) // 4, workers, (1, 5))
    assert low < 1.6
    assert high > 3.6


def test_task_success_never_gets_a_narrower_interval_than_wilsons():
    random = np.random.default_rng(1)
    for n in random.integers(2, 80, 100):
        votes = random.random((n, 3)) < random.random()
        workers = (np.arange(n)[:, None] + np.arange(3)) % random.integers(3, 30)
        success = votes.sum(1) >= 2
        low, high = quorum_interval(success, range(n), votes.ravel(), workers.ravel(), (2, 3))
        narrow = wilson(success.sum(), n)
        assert low <= narrow[0] <= narrow[1] <= high


def test_the_correlation_is_spearmans_between_scores_and_mean_judgments():
    random = np.random.default_rng(2)
    scores = random.integers(0, 6, 80)
    votes = random.random((80, 3)) < scores[:, None] / 6
    stimuli = np.arange(240) // 3
    rho, (low, high) = Correlations(scores[stimuli], stimuli, stimuli // 2, np.arange(240) % 18).to(
        votes.ravel()
    )
    assert low < rho < high
    assert rho == pytest.approx(spearmanr(scores, votes.mean(1)).statistic)


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 5), st.integers(0, 5)), max_size=30))
def test_the_interval_holds_the_mean_and_stays_on_the_scale(rows):
    values, targets, workers = np.array(rows, dtype=int).reshape(-1, 3).T
    low, high = crowd_interval(values, targets, workers, (1, 5))
    if min(len(set(targets)), len(set(workers))) < 2:
        assert math.isnan(low)
    else:
        assert 1 <= low <= values.mean() <= high <= 5
        assert low < high
