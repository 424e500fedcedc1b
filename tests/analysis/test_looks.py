"""The report of a study with looks: one verdict, which is the stored decision's."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from analysis.erasure import PLACEHOLDER
from analysis.studies import build_report, read_folder
from analysis.studies.folder import write_folder
from analysis.studies.looks import decide
from tests.analysis.looked import decided, extended, record_of, written

APART, LEVEL = {"good": 0.9, "poor": 0.5}, {"one": 0.7, "other": 0.7}


@pytest.fixture(scope="module")
def stopped():
    return decided(record_of(APART, looks=5, rated_share=0.25, repeated_share=0.25))


def pairs_of(report):
    return report.summary["splits"]["test"]["comparisons"]


@pytest.mark.parametrize("seed", range(4))
def test_p_the_interval_the_margins_and_the_stored_decision_agree_at_every_look(seed):
    record = decided(record_of({"a": 0.85, "b": 0.65, "c": 0.6}, seed, looks=4))
    rule, stored = record.study["boundaries"], record.study["decisions"]
    for look, decision in enumerate(stored):
        pairs = pairs_of(
            build_report(replace(record, study=record.study | {"decisions": stored[: look + 1]}))
        )
        for pair in pairs:
            passes = pair["p_nominal_holm"] < rule["difference"][look]
            assert (pair["p_holm"] < 0.05) == (pair["low"] > 0 or pair["high"] < 0) == passes
            assert pair["p"] >= pair["p_nominal"]
            assert pair["p_classical"] is None
        for pair, then in zip(pairs, decision["comparisons"], strict=False):
            assert (pair["p_holm"] < 0.05) == (abs(then["difference"]) > then["margin"])
            assert pair["high"] == pytest.approx(min(1, then["difference"] + then["margin"]))
            is_hopeless = then["p_nominal"] > rule["futility"][look]
            assert is_hopeless == (abs(then["difference"]) < then["futility_margin"])


def test_a_stopped_study_is_read_through_its_last_look_and_says_how_it_stopped(stopped):
    report = build_report(stopped)
    summary, look = report.summary, len(stopped.study["decisions"])
    assert look < 5
    expected = {"looks": 5, "look": look, "planned_judgments": 500, "stopped": "difference"}
    assert summary["sequential"].items() >= expected.items()
    assert summary["warnings"] == []
    assert summary["left_out"]["after_last_look"] == 100 * (5 - look)
    first = stopped.judgments.query(f"systems == 'good' and not repeat and stimulus <= {80 * look}")
    assert summary["splits"]["test"]["systems"]["good"]["accuracy"] == pytest.approx(
        (first["iou"] > 0).mean()
    )
    assert "classical_tests" not in report.tables
    assert f"stopping:obrien-fleming|look:{look}of5" in summary["signature"]
    assert report.tables["looks"].shown["Decision"].tolist() == ["Go on"] * (look - 1) + ["A difference"]
    assert b"Differs beyond" in report.charts["looks"].render("svg")
    for text in (written(stopped), *(" ".join(table.notes) for table in report.tables.values())):
        assert f"stopped early, at look {look} of 5" in text
        assert "overstate" in text


def test_own_intervals_are_wider_than_without_looks():
    widths = []
    for record in (record_of(APART), record_of(APART, looks=5)):
        found = build_report(record).summary["splits"]["test"]["systems"]["poor"]
        ends = (found["interval"], found["accuracy_interval"], found["ratings"]["clear"]["interval"])
        widths.append([high - low for low, high in ends])
    # The normal quantiles of 97% and 95%.
    assert widths[1] == pytest.approx([width * 2.170 / 1.960 for width in widths[0]], rel=0.01)


def test_giving_up_is_cannot_tell_and_the_last_look_is_no_stop():
    report = build_report(decided(record_of(LEVEL, looks=5)))
    assert report.summary["sequential"]["stopped"] == "futility"
    assert "cannot tell" in report.summary["sequential"]["description"]
    record = record_of(LEVEL, looks=2)
    both = [{"look": n} | decide(record, n)._asdict() for n in (1, 2)]
    summary = build_report(replace(record, study=record.study | {"decisions": both})).summary
    assert (summary["sequential"]["stopped"], summary["sequential"]["ended"]) == (None, True)
    assert summary["warnings"] == []


@pytest.mark.parametrize(("state", "word"), [("open", "INTERIM"), ("closed", "INCOMPLETE")])
def test_before_the_first_look_there_is_no_verdict(state, word):
    record = record_of(APART, looks=5)
    report = build_report(replace(record, study=record.study | {"state": state}))
    assert [warning.split(":")[0] for warning in report.summary["warnings"]] == [word]
    assert {pair[key] for pair in pairs_of(report) for key in ("p", "p_holm", "p_nominal", "low")} == {None}
    assert [row["ahead_of"] for row in report.summary["splits"]["test"]["ranking"]] == [[], []]
    assert not report.findings
    assert ("closed by hand" in report.to_text()) == (state == "closed")


def test_a_later_exclusion_is_shown_beside_the_decision(stopped):
    def without(workers):
        return build_report(replace(stopped, judgments=stopped.judgments.query("worker >= @workers")))

    for report, same in ((without("w0001"), True), (without("w0080"), False)):
        sequential = report.summary["sequential"]
        last = sequential["history"][-1]
        assert (sequential["stopped"], last["today"]["same"]) == ("difference", same)
        assert last["comparisons"] == stopped.study["decisions"][-1]["comparisons"]
        assert (pairs_of(report)[0]["p_holm"] < 0.05) == same
        (warning,) = report.summary["warnings"]
        assert ("decided the same" in warning) == same
        assert report.tables["looks"].shown["Decision today"].iloc[-1] == (
            "The same" if same else "Other: go on"
        )


def test_a_sensitivity_check_keeps_the_threshold_and_the_decisions(stopped):
    report, frozen = build_report(stopped, iou=0.95), build_report(stopped)
    assert report.summary["sequential"] == frozen.summary["sequential"]
    assert (pairs_of(report)[0]["difference"], pairs_of(report)[0]["p_holm"]) == (0, 1)
    assert pairs_of(report)[0]["confidence"] == pairs_of(frozen)[0]["confidence"]


def test_a_decision_ignores_names_repeats_and_later_waves(stopped):
    later = record_of({"good": 0.1, "new": 0.9}, rated_share=0.25, repeated_share=0.25)
    renamed = replace(
        stopped,
        study=json.loads(json.dumps(stopped.study).replace('"poor"', '"renamed"')),
        stimuli=stopped.stimuli.replace("poor", "renamed"),
        judgments=stopped.judgments.query("not repeat"),
    )
    grown = extended(renamed, later)
    assert decide(grown, 2).digest == decide(stopped, 2).digest != decide(stopped, 1).digest
    assert not any(each["today"] for each in build_report(grown).summary["sequential"]["history"])


def test_an_erased_stimulus_of_an_unread_part_does_not_upset_the_counts(stopped):
    stimuli = stopped.stimuli.assign(text=["it"] * 399 + [PLACEHOLDER])
    study = stopped.study | {"withdrawals": {"dropped_stimuli": 1, "erased_stimuli": 1}}
    record = replace(stopped, study=study, stimuli=stimuli, judgments=stopped.judgments[:-1])
    assert (record.left_out["stimuli_not_fully_judged"], record.counts["slots"]) == (0, 499)


def test_its_export_marks_what_was_not_read_and_gives_the_same_report(stopped, tmp_path, data_only):
    write_folder(stopped, stopped.judgments[:0], tmp_path)
    rows = pd.read_csv(tmp_path / "judgments.csv")
    assert rows["after_last_look"].equals(rows["stimulus"] > 80 * len(stopped.study["decisions"]))
    assert rows["fully_judged"].all()
    assert pd.read_csv(tmp_path / "dictionary.csv")["meaning"].notna().all()
    assert build_report(read_folder(tmp_path)).summary == json.loads((tmp_path / "report.json").read_text())
