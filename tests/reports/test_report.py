import json
import math
import re
import statistics
from collections import Counter
from dataclasses import replace

import pytest
from django.core.management import call_command
from scipy.stats import ttest_rel

from evalsite.crowd import lifecycle
from evalsite.crowd.exclusions import exclude_member
from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.studies.models import Study, StudyTarget
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import RATINGS, Participant, add_system, design, fill, opened
from tests.samples import BOXES, colour_of

pytestmark = pytest.mark.usefixtures("blocks")

TABLES = 9

# For each of ten targets, how many of its three workers hit it, and how they rate its grammar.
HITS = {"alpha": [3, 3, 3, 3, 3, 3, 2, 2, 1, 0], "beta": [3, 1, 1, 1, 0, 0, 0, 1, 2, 0]}
GRAMMAR = {"alpha": [(5, 5, 4)] * 6 + [(4, 3, 3)] * 4, "beta": [(2, 3, 3)] * 3 + [(1, 2, 5)] * 7}


def report(*options):
    return json.loads(call_command("report", "pilot", "--format", "json", *options))


@pytest.fixture
def scripted():
    study, turns = opened(targets=10), Counter()
    places = {target.pk: place for place, target in enumerate(study.targets.all())}

    def act(worker):
        stimulus = worker.stimulus
        (system,), place, turn = stimulus.systems, places[stimulus.target_id], turns[stimulus.pk]
        turns[stimulus.pk] += 1
        x, y, width, height = stimulus.target.box
        # A miss is either nothing, or 40% of the target and so still its best match.
        miss = [x, y, 0.4 * width, height] if turn else None
        ratings = {
            "grammaticality": GRAMMAR[system][place][turn],
            "naturalness": int(system == "alpha" or not turn),
        }
        worker.judge("target" if turn < HITS[system][place] else miss, RATINGS | ratings)

    fill(study, act)


def test_each_systems_figures_are_those_of_the_script(scripted):
    systems = report()["splits"]["testA"]["systems"]
    alpha, beta = systems["alpha"], systems["beta"]
    assert (alpha["n"], alpha["successes"], alpha["task_success"]) == (10, 8, 0.8)
    assert (beta["n"], beta["successes"], beta["task_success"]) == (10, 2, 0.2)
    assert alpha["wilson_interval"] == pytest.approx([0.4902, 0.9433], abs=1e-4)
    assert alpha["interval"] == alpha["crowd_interval"]
    assert alpha["interval"][0] < 0.49
    assert [alpha["accuracy"], beta["accuracy"], beta["not_found"]] == pytest.approx(
        [23 / 30, 9 / 30, 4 / 30]
    )
    assert [alpha["naturalness"], beta["naturalness"]] == pytest.approx([1, 1 / 3])
    for name, found in systems.items():
        given = [value for triple in GRAMMAR[name] for value in triple]
        expected = [statistics.median(given), statistics.mean(given), statistics.stdev(given)]
        assert [found["ratings"]["grammaticality"][k] for k in ("median", "mean", "sd")] == pytest.approx(
            expected
        )


def test_the_classical_tests_are_paired_by_target(scripted):
    tests = {row["measure"]: row for row in report()["splits"]["testA"]["comparisons"]}
    success = tests["task_success"]
    assert (success["test"], success["only_a"], success["only_b"]) == ("mcnemar", 7, 1)
    assert success["p_classical"] == success["p_classical_holm"] == pytest.approx(2 * (1 + 8) / 2**8)
    expected = ttest_rel(
        *([statistics.mean(triple) for triple in GRAMMAR[name]] for name in ("alpha", "beta"))
    )
    assert [tests["grammaticality"][key] for key in ("t", "p_classical")] == pytest.approx(
        [expected.statistic, expected.pvalue]
    )
    assert [tests["correctness"][key] for key in ("difference", "p", "p_classical")] == [0, 1, None]


def test_alpha_is_the_one_worked_by_hand(scripted):
    # 32 hits and 28 misses; 8 of the 20 stimuli are split, each giving 4 ordered pairs of weight 1/2.
    alpha = report()["splits"]["testA"]["alpha"]
    assert alpha["accuracy"] == pytest.approx(1 - 59 * 8 * 2 / (2 * 32 * 28))
    assert alpha["correctness"] is None


def test_another_rule_is_a_labelled_sensitivity_check(scripted):
    for options, successes, signed in [
        (["--hit", "best-match"], 10, "hit:best-match"),
        (["--iou", "0.4"], 10, "hit:iou>=0.4"),
        (["--iou", "0.41"], 2, "hit:iou>=0.41"),
        (["--quorum", "1"], 6, "quorum:1of3"),
    ]:
        found = report(*options)
        assert found["splits"]["testA"]["systems"]["beta"]["successes"] == successes, options
        assert {signed, "check:sensitivity"} <= set(found["signature"].split("|"))
    assert call_command("report", "pilot", "--all", *options).count("SENSITIVITY CHECK") == TABLES


def test_naming_the_frozen_rule_is_no_sensitivity_check(scripted):
    assert report("--hit", "iou", "--iou", "0.5", "--quorum", "2") == report()


def test_a_box_that_fits_another_object_better_is_no_best_match():
    def act(worker):
        worker.judge([150, 200, 430, 220])

    study = opened(targets=12, hit="best-match")
    fill(study, act)
    blue = study.targets.filter(box=[float(n) for n in BOXES["blue"]]).count()
    assert 0 < report()["splits"]["testA"]["systems"]["alpha"]["successes"] == blue < 12


def test_a_shared_stimulus_counts_for_each_system_and_holm_covers_every_pair(tmp_path):
    add_system(tmp_path, "echo", [(ref, f"that {colour_of(ref)} thing") for ref in range(24)])
    study = opened(targets=8, systems=["alpha", "beta", "echo"])
    fill(study, lambda worker: worker.judge(None if worker.stimulus.systems == ["beta"] else "target"))
    split = report()["splits"]["testA"]
    assert split["systems"]["alpha"] == split["systems"]["echo"]
    assert (split["n"], split["systems"]["echo"]["successes"]) == (16, 8)
    adjusted = [row["p_classical_holm"] for row in split["comparisons"] if row["test"] == "mcnemar"]
    assert adjusted == pytest.approx([3 * 2 / 2**8, 1, 3 * 2 / 2**8])


def test_only_fully_judged_stimuli_count_and_the_rest_is_stated():
    study = opened(systems=["alpha"])
    for _ in range(2):
        Participant(study).finish()
    third = Participant(study)
    third.judge()
    third.send({"box": None})
    found = report()
    assert found["splits"]["testA"]["systems"]["alpha"]["n"] == 1
    assert found["left_out"] == {
        "stimuli_not_fully_judged": 3,
        "judgments_of_those": 6,
        "excluded": 0,
        "late": 0,
        "unfinished": 1,
    }
    assert found["warnings"][0].startswith("INTERIM")
    exclude_member("pilot", "w0001", "A test run")
    assert (report()["left_out"]["excluded"], report()["splits"]["testA"]["systems"]["alpha"]["n"]) == (4, 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("keys", [{}, {"questions": []}, {"systems": ["human"]}])
def test_a_study_without_answers_has_undefined_figures(keys):
    opened(**keys)
    for found in report()["splits"]["testA"]["systems"].values():
        assert (found["n"], found["task_success"], found["interval"]) == (0, None, [None, None])
    assert "nan" not in call_command("report", "pilot", "--all")


def test_every_table_of_a_simulated_study_says_so():
    opened()
    fill_directly("pilot")
    text = " ".join(call_command("report", "pilot", "--all").split())
    assert (
        text.count("SIMULATED")
        == text.count("workers:simulated")
        == text.count("Left out: nothing")
        == TABLES
    )


@pytest.mark.parametrize(
    "options", [["--iou", "50"], ["--quorum", "4"], ["--hit", "best-match", "--iou", "0.3"]]
)
def test_an_impossible_rule_is_refused(options):
    opened()
    with pytest.raises(InputError):
        report(*options)


def test_other_judgments_give_another_signature():
    study = opened()
    fill(study)
    before = report()["signature"]
    exclude_member("pilot", "w0001", "A test run")
    fill(study)
    assert report()["signature"] != before


def test_the_same_difference_on_a_few_targets_proves_nothing():
    fill(
        opened(targets=2),
        lambda worker: worker.judge(None if worker.stimulus.systems == ["beta"] else "target"),
    )
    (accuracy,) = (row for row in report()["splits"]["testA"]["comparisons"] if row["measure"] == "accuracy")
    assert (accuracy["test"], accuracy["difference"], accuracy["p_classical"]) == ("sign", 1, 0.5)
    # The margin is t(1) times a third of a hit in two targets, and t(1) is the Cauchy distribution.
    assert (accuracy["low"], accuracy["p"]) == (-1, pytest.approx(1 - 2 * math.atan(6) / math.pi))


def test_success_is_broken_down_by_distractors_and_category(scripted):
    for place, target in enumerate(StudyTarget.objects.order_by("id")):
        target.category = "cat" if place < 7 else "dog"
        target.others = [{"category": "cat", "box": [0, 0, 1, 1]}] * (1 if place < 2 else place)
        target.save()
    split = report()["splits"]["testA"]
    found = {
        key: [(r["group"], r["successes"], r["n"]) for r in split[key] if r["system"] == "alpha"]
        for key in ("by_category", "by_distractors")
    }
    assert found["by_category"] == [("cat", 7, 7), ("dog", 1, 3)]
    assert found["by_distractors"] == [("0", 1, 3), ("1", 2, 2), ("2", 1, 1), ("3", 1, 1), ("4+", 3, 3)]


def test_scores_are_correlated_with_each_stimulus_and_human_is_not_scored():
    study = opened(targets=10, systems=["alpha", "beta", "human"])
    fill(study, lambda worker: worker.judge(None if worker.stimulus.systems == ["alpha"] else "target"))
    rows = {(row["score"], row["measure"]): row for row in report()["splits"]["testA"]["correlations"]}
    # BLEU-1 is 1/3 for each of alpha's texts and 1/2 for each of beta's.
    assert (rows["bleu1", "accuracy"]["n"], rows["bleu1", "accuracy"]["rho"]) == (20, pytest.approx(1))
    assert rows["bleu1", "correctness"]["rho"] is None
    assert {score for score, _ in rows} == {"bleu1", "cider"}


def test_without_java_the_report_says_how_to_get_meteor(monkeypatch):
    opened()
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert "Java" in call_command("report", "pilot", "--meteor")


def test_the_report_is_the_ranking_and_the_main_table_signed_once(scripted):
    brief, whole = (call_command("report", "pilot", *more) for more in ([], ["--all"]))
    assert re.match(r"Task success in testA\n +1 +alpha +80\.0%.*\n +2 +beta +20\.0%", brief)
    assert (brief.count("Signature"), len(brief.splitlines()) < 24) == (1, True)
    assert whole.startswith(brief.rpartition("\n")[0])
    assert ("Krippendorff" in whole, "McNemar" in whole, "Wilson" in whole) == (True, False, False)
    assert [row["system"] for row in report()["splits"]["testA"]["ranking"]] == ["alpha", "beta"]


def test_every_cell_of_an_answer_is_in_the_signature_even_of_a_new_kind(scripted):
    record = collect(Study.objects.get()).record
    record = replace(record, judgments=record.judgments.assign(choice=1, comment="fine"))
    signatures = {record.signed()}
    for name in (columns := record.judgments.columns.drop("study")):
        edited = record.judgments.copy()
        cell = edited[name].dropna().iloc[0]
        edited.loc[edited[name].first_valid_index(), name] = (
            f"{cell}!" if isinstance(cell, str) else not cell if name == "simulated" else cell + 1
        )
        signatures.add(replace(record, judgments=edited).signed())
    assert len(signatures) == 1 + len(columns) > 20


def test_a_draft_has_no_report():
    lifecycle.save_draft(design())
    with pytest.raises(InputError, match="not been opened"):
        report()
