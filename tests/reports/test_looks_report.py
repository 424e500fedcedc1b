"""A study with looks and shares, from the database to its pages, its export and an import of that."""

import json

import pytest

from analysis.studies import build_report, read_folder
from analysis.studies.folder import write_folder
from analysis.studies.looks import decide
from evalsite.reports.collect import collect
from tests.analysis.looked import decided, record_of
from tests.crowd import RATINGS, add_sets, fill, opened
from tests.judgments.files import imported, run

pytestmark = pytest.mark.usefixtures("blocks", "data_only")


def only_beta_is_found(worker):
    stimulus = worker.stimulus
    worker.send({"box": stimulus.target.box if stimulus.systems == ["beta"] else None})
    if stimulus.target.rated:
        worker.send({"ratings": RATINGS})


def test_the_database_the_folder_and_the_pages_agree(analyst, tmp_path):
    study = opened(targets=8, judgments=1, quorum=1, looks=2, rated_share=0.5, repeated_share=0.25)
    fill(study, only_beta_is_found)
    for look in (1, 2):
        study.looks.get_or_create(number=look, defaults=decide(collect(study).record, look)._asdict())
    summary = json.loads(run("report", "pilot", "--format", "json"))
    assert summary["counts"]["judgments"] == summary["sequential"]["planned_judgments"] == 16 + 4
    history = [
        (each["outcome"], each["judgments"], each["today"]) for each in summary["sequential"]["history"]
    ]
    assert history == [("continue", 8, None), ("difference", 16, None)]
    run("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    assert build_report(read_folder(tmp_path / "out")).summary == summary

    page = analyst.get("/studies/pilot/report/").text
    assert "The study ran to the last of its 2 looks." in page
    assert "Looks at accuracy" in page
    assert not [words for words in ("Task success", "Classical tests", "Quorum") if words in page]
    for measure, cards in (("accuracy", 8), ("naturalness", 4)):
        page = analyst.get(f"/studies/pilot/stimuli/?split=testA&system=beta&measure={measure}").text
        assert (page.count("<article"), page.count('scope="row">Naturalness')) == (cards, 4)
    assert "released in 2 parts" in run("write_up", "pilot")


def test_sets_can_be_ranked_by_their_diversity(tmp_path):
    add_sets(tmp_path, "varied", ["a {}", "that {} one"])
    add_sets(tmp_path, "dull", ["the {}", "the {}"])
    keys = {"set_size": 2, "judgments": 1, "measure": "diversity"}
    study = opened(task="rate-set", systems=["dull", "varied"], **keys)
    fill(study, lambda worker: worker.judge_set(diversity=5 if worker.stimulus.systems == ["varied"] else 1))
    report = build_report(collect(study).record)
    assert [(row["system"], row["value"]) for row in report.rankings[0].rows] == [("varied", 5), ("dull", 1)]
    header = ["n", "Diversity", "95% interval", "Quality", "Quality interval", "As a share", "Words"]
    assert list(report.tables["results"].shown)[2:] == header
    assert "agreement" not in report.tables
    assert "named beforehand, was diversity" in run("write_up", "pilot")


def test_an_import_of_its_export_counts_what_the_study_did_and_gives_no_verdict(tmp_path):
    record = decided(record_of({"good": 0.9, "poor": 0.5}, looks=5, rated_share=0.25, repeated_share=0.25))
    write_folder(record, record.judgments[:0], tmp_path / "study")
    own, first = build_report(record).summary, imported(tmp_path / "study" / "judgments.csv", "")
    for key in ("after_last_look", "repeats"):
        assert first["left_out"][key] == own["left_out"][key] > 0
    run("export", "x", "--out", tmp_path / "x")
    for report in (first, imported(tmp_path / "x" / "judgments.csv", "", "y")):
        split = report["splits"]["test"]
        assert report["counts"]["judgments"] == own["counts"]["fully_judged"]
        assert {(pair["p_holm"], pair["p_classical"], pair["low"]) for pair in split["comparisons"]} == {
            (None, None, None)
        }
        assert split["ranking"][0]["ahead_of"] == []
        assert report["warnings"][-1].startswith("NO VERDICT")
