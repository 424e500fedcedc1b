import numpy as np
import pytest
from numpy.testing import assert_allclose

from analysis.scores import Reward, advantages, cider, corpus_scores, item_scores, self_cider, tokenize
from analysis.scores.report import Outputs, Target, score_report
from benchmarks import refcoco_text

pytestmark = pytest.mark.realdata

COLUMNS = {"bleu1": ("bleu1", 1e-8), "cider": ("cider_d", 1e-9), "meteor": ("meteor15", 1e-9)}


def column(items, key):
    return [item[key] for item in items]


def check(items, references, corpus, meteor, note):
    candidates = column(items, "candidate")
    each = item_scores(candidates, references, meteor=meteor)
    whole = corpus_scores(candidates, references, meteor=meteor)
    for ours, (theirs, tolerance) in COLUMNS.items():
        if ours == "cider" and note in ("one_item_corpus", "all_references_empty"):
            assert np.isnan([*each[ours], whole[ours]]).all()
        else:
            expected = [*column(items, theirs), corpus[theirs]]
            assert_allclose([*each[ours], whole[ours]], expected, rtol=0, atol=tolerance, err_msg=note)


def test_tokens_are_stanfords(golden):
    cases = golden("tokenize")
    cases = [case for case in cases["real"] + cases["hand_made"] if not case.get("reference_misbehaves")]
    # Stanford's rules take a Chinese phrase for one word.
    expected = [case["expected"].replace("左边的人", "左 边 的 人").split() for case in cases]
    assert [tokenize(case["input"]) for case in cases] == expected


@pytest.mark.parametrize("system", ["system_a", "system_b"])
def test_real_outputs_score_as_in_pycocoevalcap(golden, meteor, system):
    real = golden("bleu_cider_meteor")["real"]
    items = real["items"]
    check(column(items, system), column(items, "references"), real["corpus"][system], meteor, system)


def test_awkward_corpora_score_as_in_pycocoevalcap_or_are_undefined(golden, meteor):
    for case in golden("bleu_cider_meteor")["hand_made"]:
        check(case["items"], column(case["items"], "references"), case["corpus"], meteor, case["name"])


@pytest.mark.parametrize(("end_token", "key"), [(False, "without_end_token"), (True, "with_end_token")])
def test_rewards_and_advantages_are_those_of_self_critical_code(golden, end_token, key):
    cases = golden("bleu_cider_meteor")
    references = {item["ref_id"]: item["references"] for item in cases["real"]["items"]}
    items = cases["reward"]["items"]
    reward = Reward(list(references.values()), end_token=end_token)
    found = reward(column(items, "samples_tokenized"), [references[item["ref_id"]] for item in items])
    assert_allclose(found, column(column(items, key), "reward"), rtol=0, atol=1e-9)
    assert_allclose(advantages(found), column(column(items, key), "advantage"), rtol=0, atol=1e-9)


def test_self_cider_is_luos(golden):
    cases = golden("self_cider")
    real = ("model_sets", "model_sets_resampled_with_repeats", "human_sets")
    items = cases["hand_made"] + [item for name in real for item in cases[name]["items"]]
    found = self_cider(column(items, "sentences"), column(cases["df_corpus"], "references"))
    assert_allclose(found, [float(item["luo"]) for item in items], rtol=0, atol=1e-6)


def test_a_sets_cider_is_the_mean_of_its_members(golden):
    cases = golden("self_cider")
    items = cases["model_sets"]["items"]
    found = cider(column(items, "sentences"), column(cases["df_corpus"], "references"))
    assert_allclose(found, column(items, "mean_cider_d"), rtol=0, atol=1e-9)


def test_uncs_sample_gets_its_known_scores_on_all_of_test_a(meteor):
    targets = [target for target in refcoco_text.targets() if target["split"] == "testA"]
    said = refcoco_text.unc("testA")
    found = corpus_scores([said[t["ref_id"]] for t in targets], column(targets, "references"), meteor=meteor)
    assert [round(found[name], 3) for name in ("bleu1", "meteor", "cider")] == [0.480, 0.172, 0.669]


def test_the_report_has_scipys_paired_tests(golden, meteor, monkeypatch):
    monkeypatch.setattr("analysis.scores.meteor.Meteor", lambda: meteor)
    monkeypatch.setattr(meteor, "close", lambda: None)
    real = golden("bleu_cider_meteor")["real"]
    targets = [Target(item["ref_id"], item["image_id"], item["references"]) for item in real["items"]]
    systems = {
        name: Outputs({item["ref_id"]: [item[name]["candidate"]] for item in real["items"]})
        for name in ("system_b", "system_a")
    }
    summary = score_report(targets, systems, "refcoco", "test", ("meteor",)).summary
    assert column(summary["comparisons"], "metric") == list(COLUMNS)
    for row in summary["comparisons"]:
        expected = real["paired_t_b_minus_a"][COLUMNS[row["metric"]][0]]
        classical = row | {"p": row["p_classical"]}
        assert {key: classical[key] for key in expected} == pytest.approx(expected, rel=1e-6, abs=0)
    assert "meteor:1.5" in summary["signature"]
