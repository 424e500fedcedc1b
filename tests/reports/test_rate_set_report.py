import json
import statistics
from collections import Counter

import pytest
from django.core.management import call_command
from scipy.stats import ttest_rel

from evalsite.corpus.models import System
from evalsite.corpus.system_scores import score_systems
from evalsite.reports.results import report_of
from tests.crowd import add_system, fill, opened

pytestmark = pytest.mark.usefixtures("blocks")

# For each of four targets: how many of three workers accept each member, and their ratings of diversity.
VOTES = {
    "narrow": [(3, 3, 3, 2, 2), (3, 3, 2, 2, 1), (3, 2, 2, 0, 0), (3, 3, 3, 3, 3)],
    "wide": [(3, 1, 1, 1, 0), (2, 2, 1, 0, 0), (1, 1, 1, 1, 1), (3, 3, 2, 2, 0)],
}
QUALITY = {"narrow": [5, 4, 3, 5], "wide": [1, 2, 0, 4]}
DIVERSITY = {
    "narrow": [(1, 1, 2), (2, 2, 2), (1, 3, 2), (1, 1, 1)],
    "wide": [(5, 4, 4), (3, 4, 5), (5, 5, 5), (2, 3, 4)],
}


@pytest.fixture
def study(tmp_path):
    for name in VOTES:
        add_system(tmp_path, name, [(ref, f"{name} {member}") for ref in range(24) for member in range(5)])
    System.objects.filter(name="wide").update(origin={"decoder": "nucleus:q=0.9"})
    return opened(task="rate-set", systems=list(VOTES))


@pytest.fixture
def scripted(study):
    places, turns = {target.pk: place for place, target in enumerate(study.targets.all())}, Counter()

    def act(worker):
        stimulus = worker.stimulus
        (system,), place, turn = stimulus.systems, places[stimulus.target_id], turns[stimulus.pk]
        turns[stimulus.pk] += 1
        verdicts = [turn < VOTES[system][place][int(text[-1])] for text in worker.step["texts"]]
        assert (
            worker.send({"unambiguous": verdicts, "diversity": DIVERSITY[system][place][turn]}).status_code
            == 200
        )

    fill(study, act)
    return study


def results(*options):
    return json.loads(call_command("report", "pilot", "--format", "json", *options))["splits"]["testA"]


def test_quality_counts_members_with_a_quorum_and_diversity_is_the_mean_rating(scripted):
    for name, found in results()["systems"].items():
        quality = statistics.mean(QUALITY[name])
        assert [found["n"], found["quality"], found["quality_share"]] == pytest.approx(
            [4, quality, quality / 5]
        )
        assert found["diversity"] == pytest.approx(sum(map(sum, DIVERSITY[name])) / 12)
        assert 0 <= found["quality_interval"][0] < quality < found["quality_interval"][1] <= 5
        assert "task_success" not in found


def test_systems_are_compared_set_by_set(scripted):
    means = {name: [statistics.mean(each) for each in ratings] for name, ratings in DIVERSITY.items()}
    expected = {
        "quality": ttest_rel(*QUALITY.values()).pvalue,
        "diversity": ttest_rel(*means.values()).pvalue,
    }
    assert {row["measure"]: row["p_classical"] for row in results()["comparisons"]} == pytest.approx(expected)


def test_agreement_is_over_the_members_of_sets(scripted):
    # Each member on which the three workers split gives 4 ordered pairs of weight 1/2.
    votes = [count for sets in VOTES.values() for members in sets for count in members]
    yes, split = sum(votes), sum(0 < count < 3 for count in votes)
    assert results()["alpha"]["unambiguous"] == pytest.approx(1 - 119 * split * 2 / (2 * yes * (120 - yes)))


def test_another_quorum_can_be_checked(scripted):
    assert results("--quorum", "3")["systems"]["narrow"]["quality"] == (3 + 2 + 1 + 5) / 4


def test_the_figure_has_the_decoders_as_they_were_at_opening(scripted):
    System.objects.update(origin={})
    points = report_of(scripted).charts["quality_diversity"].data
    assert points[["system", "decoder"]].to_numpy().tolist() == [["narrow", ""], ["wide", "nucleus:q=0.9"]]


def test_the_automatic_figure_has_the_intervals_of_score(tmp_path):
    words = ["red block", "blue block", "the red one", "a thing", "the blue one", "block", "that one"]
    add_system(
        tmp_path, "mixed", [(ref, words[(ref + n * n * ref) % 7]) for ref in range(24) for n in range(5)]
    )
    study = opened(task="rate-set", systems=["mixed"], targets=24, targets_per_picture=2)
    (point,) = report_of(study).charts["quality_diversity_automatic"].data.to_dict("records")
    scored = score_systems("blocks", ["mixed"], "testA").summary["systems"]["mixed"]
    for axis, score in (("quality", "cider"), ("diversity", "self_cider")):
        drawn = [point[axis], point[f"{axis}_low"], point[f"{axis}_high"]]
        assert drawn == pytest.approx([scored[score], *scored["intervals"][score]])


@pytest.mark.filterwarnings("error")
def test_a_study_without_answers_has_undefined_figures(study):
    assert {results()["systems"]["wide"][key] for key in ("quality", "diversity")} == {None}
