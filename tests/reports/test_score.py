import json
import math
import random
from io import StringIO

import pandas as pd
import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from analysis.scores.report import Outputs, Target, score_report
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Reference
from evalsite.errors import InputError
from tests.analysis.scores.java import fake_java
from tests.crowd import add_system
from tests.samples import colour_of, write_unc

TEST_A = [0, 1, 4, 5, 8, 9]


@pytest.fixture
def add(db, tmp_path):
    """The references of each block are "COLOUR block" and "the COLOUR one"."""
    import_dataset("blocks", write_unc(tmp_path, 6, ("testA", "testB")))

    def add(name, wordings, ids=TEST_A, **options):
        rows = [(ref, wording.format(colour_of(ref))) for ref in ids for wording in wordings]
        add_system(tmp_path, name, rows, **options)

    add("exact", ["{} block"])
    return add


def score(*words, split="testA", meteor=False):
    out = StringIO()
    call_command("score", "blocks", *words, split=split, no_meteor=not meteor, stdout=out, stderr=StringIO())
    return out.getvalue()


def summary(*names, **options):
    return json.loads(score(*names, "--format", "json", **options))


def test_systems_are_scored_on_common_targets_and_the_rest_is_reported(add):
    add("half", ["{} thing"], TEST_A[:4])
    found = summary("exact", "half")
    # Only n-grams with the colour weigh: two orders match one reference, and one the other, a word longer.
    assert found["systems"]["exact"]["cider"] == pytest.approx(10 / 8 * (2 + math.exp(-1 / 72)))
    assert [(each["n"], each["bleu1"]) for each in found["systems"].values()] == [(4, 1), (4, 0.5)]
    assert [found["systems"]["half"][key] for key in ("meteor", "self_cider")] == [None, None]
    assert found["left_out"]["missing"] == {"exact": 0, "half": 2}
    assert "2 of 6 targets (half lacks 2)" in " ".join(score("exact", "half").split())


def test_pairs_are_tested_by_picture_and_the_plain_t_test_is_kept_apart(add, tmp_path):
    texts = ["red block", "blue thing", "cat dog", "blue block", "red block", "a block"]
    add_system(tmp_path, "mixed", list(zip(TEST_A, texts, strict=True)))
    add("wrong", ["cat dog"])
    rows = [row for row in summary("exact", "mixed", "wrong")["comparisons"] if row["metric"] == "bleu1"]
    assert [(row["a"], row["b"]) for row in rows] == [
        ("exact", "mixed"),
        ("exact", "wrong"),
        ("mixed", "wrong"),
    ]
    expected = stats.ttest_rel([1, 0.5, 0, 1, 1, 0.5], [0] * 6)
    assert (rows[2]["t"], rows[2]["p_classical"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert rows[2]["p_classical_holm"] == pytest.approx(3 * expected.pvalue)
    assert rows[2]["p"] >= stats.ttest_1samp([0.75, 0.5, 0.75], 0).pvalue - 1e-12 > expected.pvalue
    assert (rows[2]["p_pictures"], rows[2]["p_pictures_holm"]) == (rows[2]["p"], rows[2]["p_holm"])
    # Three pictures say little, but no BLEU-1 is more than 1 from another.
    assert (rows[0]["high"], rows[2]["high"]) == (1, 1)
    assert "By picture" not in (text := score("exact", "mixed", "wrong"))
    assert "Classical" not in text


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(2, 40))
def test_a_scores_verdict_and_interval_never_disagree_or_leave_the_scale(seed, systems, targets):
    chance, words = random.Random(seed), ["red", "blue", "big", "small", "cat", "dog"]
    described = [Target(str(n), str(n // 2), [" ".join(chance.sample(words, 3))]) for n in range(targets)]
    said = {
        f"s{n}": Outputs(
            {
                t.ref_id: t.references if chance.random() < n / systems else [chance.choice(words)]
                for t in described
            }
        )
        for n in range(systems)
    }
    for row in score_report(described, said, "d", "val").summary["comparisons"]:
        assert (row["p_holm"] is None) == (row["low"] is None)
        if row["low"] is not None:
            assert (row["p_holm"] < 0.05) == (row["low"] > 0 or row["high"] < 0)
            assert max(-row["low"], row["high"]) <= {"bleu1": 1, "cider": 10}[row["metric"]]


def test_scoring_by_character_is_in_the_signature_and_the_notes(add):
    add("chinese", ["左边的 {}"])
    found = summary("chinese")
    assert "tokenizer:ptb-1+char" in found["signature"].split("|")
    assert any("character" in note for note in found["notes"])


def test_one_target_has_no_cider_and_empty_sets_no_diversity(add):
    add("one", ["{} block"], [0])
    add("mute", ["", "..."])
    alone, mute = summary("exact", "one"), summary("mute")["systems"]["mute"]
    assert (alone["systems"]["one"]["bleu1"], alone["systems"]["one"]["cider"]) == (1, None)
    assert "undefined" in alone["warnings"][0]
    assert (mute["cider"], mute["self_cider"], mute["empty"]) == (0, None, 12)


def test_the_signature_names_the_method_and_follows_the_text(add):
    before = summary("exact")["signature"]
    assert {"tokenizer:ptb-1", "frequencies:scored-references", "meteor:none"} <= set(before.split("|"))
    add("exact", ["{} one"], replace=True)
    assert summary("exact")["signature"] != before


def test_a_failing_java_is_started_once_and_costs_only_meteor(add, tmp_path, monkeypatch):
    add("other", ["{} thing"])
    fake_java(tmp_path, monkeypatch, f"echo started >> {tmp_path}/log; echo 'No heap'")
    found = summary("exact", "other", meteor=True)
    assert (found["systems"]["exact"]["bleu1"], found["systems"]["exact"]["meteor"]) == (1, None)
    assert "METEOR failed: Java stopped (No heap)." in found["notes"]
    assert (tmp_path / "log").read_text() == "started\n"


def test_without_java_the_table_says_how_to_get_meteor(add, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "To get METEOR, install Java" in " ".join(score("exact", meteor=True).split())


def test_out_writes_tables_items_and_the_figure_and_leaves_nothing_stale(add, tmp_path):
    add("sets", ["{} block", "cat dog"], decoder="nucleus:q=0.3")
    out = tmp_path / "out"
    score("exact", "sets", "--out", out)
    items = pd.read_csv(out / "item_scores.csv")
    assert items[items["system"] == "sets"]["bleu1"].tolist() == [0.5] * 6
    assert "nucleus:q=0.3" in (out / "tables" / "scores.csv").read_text(encoding="utf-8")
    assert {"score_tradeoff.pdf", "score_comparisons.tex"} <= {path.name for path in out.glob("*/*")}
    score("exact", "--out", out)
    assert {path.stem for path in out.glob("*/*")} == {"scores"}


def test_each_system_has_a_length_and_human_has_nothing_else(add):
    add("wordy", ["The man's hat , on the left!"])
    add("chinese", ["左边的 big 猫。"])
    found = summary("wordy", "chinese", "human")["systems"]
    said = Reference.objects.filter(target__split="testA").values_list("text", flat=True)
    assert [(each["length"], each["length_unit"]) for each in found.values()] == [
        (6, "words"),
        (5, "characters"),
        (pytest.approx(sum(len(text.split()) for text in said) / len(said)), "words"),
    ]
    assert found["human"]["cider"] is None
    assert summary("human")["systems"]["human"] == found["human"]
    assert "count characters" in " ".join(score("chinese", "human").split())


def test_what_cannot_be_scored_gets_one_message(add, tmp_path):
    add("first", ["block"], [0])
    add("second", ["block"], [1])
    for words, split, message in [
        (["exakt"], "testA", "Choose from: exact, first, human, second."),
        (["exact"], "test", "Choose from: testA, testB."),
        (["exact"], "testB", "Its splits: testA."),
        (["first", "second"], "testA", "no target of testA in common"),
        (["exact", "--out", tmp_path / "outputs.json"], "testA", "Cannot write"),
    ]:
        with pytest.raises(InputError, match=message):
            score(*words, split=split)


def test_a_gap_that_every_picture_shares_gets_the_sign_test_over_pictures(add):
    add("wrong", ["cat dog"])
    row = summary("exact", "wrong")["comparisons"][0]
    assert (row["difference"], row["p"], row["high"]) == (1, stats.binomtest(3, 3).pvalue, 1)
    assert row["low"] == pytest.approx(2 * stats.binomtest(3, 3).proportion_ci().low - 1)
