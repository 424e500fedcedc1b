"""The test and the interval of a difference: against a plain transcription of the method, and each other."""

import math
from collections import Counter, defaultdict
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from scipy.stats import norm, t
from statsmodels.stats.multitest import multipletests

from analysis.stats.families import holm_levels
from analysis.studies.comparison_tables import comparison_tables
from analysis.studies.comparisons import compare_judgments
from analysis.studies.findings import findings_of
from analysis.studies.measures import Measure
from analysis.studies.ranking import Estimate, rank
from benchmarks import bench_trust
from benchmarks.simulated_studies import Cell

RATING, HIT = Measure("rating", "rating", (1, 5)), Measure("accuracy", "hit", (0, 1))
SUCCESS = Measure("task_success", "success", (0, 1), votes="hit")
CROWDS = ([0, 0.3], [0, 0.2, 0.8])
"""The SD of tastes, and the share of stimuli that are missing."""


def study(seed, systems=2, targets=30, workers=7, per_picture=2, taste=0.8, missing=0.0):
    random = np.random.default_rng(seed)
    liking, level = random.normal(0, taste, (workers, systems)), random.normal(0, 0.7, systems)
    rows = pd.DataFrame(
        [
            (f"s{system}", target, target // per_picture, worker, level[system] + liking[worker, system])
            for target in range(targets)
            for system in range(systems)
            if random.random() >= missing
            for worker in random.choice(workers, min(3, workers), replace=False)
        ],
        columns=["system", "ref_id", "image_id", "worker", "latent"],
    )
    latent = random.normal(rows["latent"].to_numpy(dtype=float), 1)
    rows = rows.assign(hit=latent > 0, rating=np.clip(np.round(3 + latent), 1, 5))
    return rows.assign(success=rows.groupby(["system", "ref_id"])["hit"].transform("sum") >= 2)


def sandwich(pulls):
    """CR2 and its degrees of freedom, from pairs of a cluster and an influence."""
    shares = {key: count / len(pulls) for key, count in Counter(key for key, _ in pulls).items()}
    variance = sum(
        sum(u for own, u in pulls if own == key) ** 2 / (1 - share) for key, share in shares.items()
    )
    return variance, max(1, 1 / sum(share**2 for share in shares.values()) - 1)


def by_the_book(rows, measure, slope, step):
    """The gap, and its margin as a function of the level."""
    stimuli = defaultdict(list)
    for row in rows.to_dict("records"):
        stimuli[row["ref_id"], row["system"]].append(row)
    common = [key for key in rows["ref_id"].unique() if stimuli[key, "s0"] and stimuli[key, "s1"]]
    n, vote = len(common), measure.votes or measure.column

    def mean(target, system, column):
        return fmean(row[column] for row in stimuli[target, system])

    gaps = {key: mean(key, "s0", measure.column) - mean(key, "s1", measure.column) for key in common}
    gap = fmean(gaps.values())
    vp, picture_df = sandwich([(stimuli[key, "s0"][0]["image_id"], (gaps[key] - gap) / n) for key in common])
    pulls, meetings = [], Counter()
    for system, sign in (("s0", 1), ("s1", -1)):
        usual = fmean(mean(key, system, vote) for key in common)
        for own in (stimuli[key, system] for key in common):
            for row in own:
                pulls.append((row["worker"], u := sign * (row[vote] - usual) / (n * len(own))))
                meetings[row["image_id"], row["worker"]] += u
    (vw, worker_df), vc = sandwich(pulls), sum(u**2 for u in meetings.values())

    def margin(level):
        tp, tw, z = t.isf(level / 2, picture_df), t.isf(level / 2, worker_df), norm.isf(level / 2)
        return math.sqrt(tp**2 * (vp + (step / n) ** 2) + slope**2 * max(0, tw * (tw * vw - z * vc)))

    return gap, margin


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("measure", "slope", "step"), [(RATING, 1, 1 / 3), (HIT, 1, 1 / 3), (SUCCESS, 1.5, 1)]
)
def test_the_interval_and_p_are_those_of_the_formula(seed, measure, slope, step):
    rows = study(seed, taste=seed / 4, missing=0.1)
    (found,) = compare_judgments(rows, [measure], ["s0", "s1"], (2, 3))
    gap, margin = by_the_book(rows, measure, slope, step)
    p = optimize.brentq(lambda level: margin(level) - abs(gap), 1e-12, 1, xtol=1e-15) if gap else 1
    expected = [gap, gap - margin(0.05), gap + margin(0.05), p, p]
    assert [found[key] for key in ("difference", "low", "high", "p", "p_holm")] == pytest.approx(expected)


def test_with_a_worker_for_each_judgment_it_is_about_statsmodels_test_clustered_by_picture():
    rows = study(1, targets=400, taste=0).pipe(lambda rows: rows.assign(worker=rows.index))
    gaps = rows.pivot_table("rating", "ref_id", "system").eval("s0 - s1")
    peer = sm.OLS(gaps, np.ones(400)).fit(
        cov_type="cluster", cov_kwds={"groups": gaps.index // 2}, use_t=True
    )
    (found,) = compare_judgments(rows, [RATING], ["s0", "s1"])
    assert [found["low"], found["high"]] == pytest.approx(peer.conf_int().iloc[0].tolist(), abs=3e-4)


def test_workers_who_are_merely_strict_cost_nothing_and_those_with_tastes_widen_the_interval():
    place = np.arange(1800)
    rows = pd.DataFrame({"ref_id": place // 6, "image_id": place // 6, "worker": (place + place // 6) % 6})
    rows["system"] = np.where(place % 6 < 3, "a", "b")
    is_a, is_odd = rows["system"] == "a", rows["worker"] % 2
    (strict,), (split,) = (
        compare_judgments(rows.assign(rating=1 + rating), [RATING], ["a", "b"])
        for rating in (is_a / 2 + 3 * is_odd, is_a * is_odd)
    )
    assert strict["difference"] == split["difference"] == pytest.approx(0.5)
    assert (strict["p"] < 0.001, split["p"] > 0.05, split["p_classical"] < 0.001) == (True, True, True)


@pytest.mark.parametrize("column", ["worker", "image_id"])
def test_one_worker_or_one_picture_allows_no_verdict(column):
    (found,) = compare_judgments(study(1).assign(**{column: 0}), [RATING], ["s0", "s1"])
    assert [math.isnan(found[key]) for key in ("difference", "low", "p")] == [False, True, True]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6),
    st.integers(2, 6),
    st.tuples(st.integers(1, 60), st.integers(1, 40), st.integers(1, 3), *map(st.sampled_from, CROWDS)),
)
@pytest.mark.filterwarnings("error")
def test_verdict_and_interval_never_disagree_in_numbers_print_sentence_or_ranking(seed, systems, design):
    rows, names = study(seed, systems, *design), [f"s{n}" for n in range(systems)]
    measures = [SUCCESS, HIT, RATING._replace(better="low")]
    found = compare_judgments(rows, measures, names, (2, 3))
    splits = {"val": {"comparisons": found, "systems": names}}
    printed = comparison_tables(splits, measures, [])[0].shown[["95% interval", "p"]].to_numpy()
    for row, (interval, p), finding in zip(found, printed, findings_of(splits, measures, []), strict=True):
        is_clear = row["p_holm"] < 0.05
        assert is_clear == (row["low"] > 0 or row["high"] < 0) == finding.is_clear
        assert math.isnan(row["p_holm"]) == math.isnan(row["low"])
        if not math.isnan(row["low"]):
            reach = finding.measure.scale[1] - finding.measure.scale[0]
            assert -reach <= row["low"] <= row["difference"] <= row["high"] <= reach
            low, high = map(float, interval.strip("[]").split(", "))
            assert is_clear == (float(p.lstrip("<")) < 0.05) == (low > 0 or high < 0)
        ranked = rank(dict.fromkeys(names, Estimate(0, 0, (0, 0))), found, finding.measure)
        ahead_of = {each["system"]: each["ahead_of"] for each in ranked}
        assert is_clear == (finding.behind in ahead_of[finding.ahead])


@given(
    st.lists(st.sampled_from([0.001, 0.009, 0.012, 0.02, 0.03, 0.049, 0.3, math.nan]), min_size=1, max_size=8)
)
def test_a_p_is_under_its_level_just_when_statsmodels_holm_rejects_it(p):
    rejected, adjusted, *_ = multipletests(np.nan_to_num(p, nan=1), method="holm")
    assert list(np.less(p, holm_levels(p))) == list(rejected) == list(adjusted < 0.05)


def test_levels_freeze_at_the_first_step_that_fails():
    assert list(holm_levels([0.5, 0.001, 0.04, 0.02])) == pytest.approx([0.05 / 3, 0.05 / 4, *[0.05 / 3] * 2])


def test_nine_workers_with_tastes_fool_the_classical_tests_and_not_ours():
    rates = bench_trust.rates(Cell(3, 300, "nine", 0.3, 1, "middling"), 300, truth_targets=50_000)
    rating = next(row for row in rates if row["measure"] == "rating")
    assert rating["false positives"] < 0.08 < 0.2 < rating["classical false positives"]
