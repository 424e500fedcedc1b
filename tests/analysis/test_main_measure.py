"""The main measure, one judgment a stimulus, and ratings or repeats on a share of the targets."""

from dataclasses import replace

import pytest

from analysis.studies import build_report
from analysis.studies.cells import Cell, cells_of, judged_in, open_cell
from tests.analysis.looked import record_of, written

RATES = {"good": 0.8, "poor": 0.6}


def test_one_judgment_leads_with_accuracy_and_says_nothing_of_what_is_undefined():
    record = record_of(RATES)
    report = build_report(record)
    assert (report.summary["measure"], report.summary["sequential"]) == ("accuracy", None)
    assert list(report.tables["results"].shown) == [
        "Split",
        "System",
        "n",
        "Accuracy",
        "95% interval",
        "Clear",
        "Words",
    ]
    assert list(report.charts) == ["accuracy", "ratings"]
    for text in (report.to_text().lower(), written(record).lower()):
        assert "task success" not in text
        assert "krippendorff" not in text
    found = report.summary["splits"]["test"]["systems"]["good"]
    assert found["task_success"] == found["accuracy"] == (record.judgments["iou"][::2] > 0).mean()
    assert found["alpha"] == {"accuracy": None, "clear": None}


@pytest.mark.parametrize(("measure", "chart"), [("accuracy", "accuracy"), ("clear", "means")])
def test_the_named_measure_leads_everywhere(measure, chart):
    record = record_of(RATES, judgments=3, quorum=2, measure=measure, targets=30)
    report, given = build_report(record), record.judgments.query("systems == 'good'")
    mean = (given["iou"] > 0).mean() if measure == "accuracy" else given["rating_clear"].mean()
    table, (ranking,) = report.tables["results"], report.rankings
    assert table.shown.columns[3] == ranking.measure.title == measure.capitalize()
    assert table.data[measure][0] == ranking.rows[0]["value"] == pytest.approx(mean)
    assert ranking.headline.measure.name == report.summary["measure"] == measure
    assert (next(iter(report.charts)), len(report.charts)) == (chart, 2)
    opened = [cell.measure for cell in cells_of(table, report.measures)[0][3:7]]
    assert opened == [measure, measure, "task_success", "task_success"]
    assert cells_of(report.tables["by_category"], report.measures)[0][0].measure == "task_success"
    text = written(record)
    assert f"named beforehand, was {measure}." in text
    assert text.split("4. Criterion: ")[1].lower().startswith(measure)


def test_repeats_count_for_agreement_and_nothing_else():
    record = record_of(RATES, repeated_share=0.25)
    rows = record.judgments
    once = replace(record, judgments=rows[~rows["repeat"]])
    both, bare = (build_report(each).summary for each in (record, once))
    assert bare["warnings"] == []
    for key in ("comparisons", "ranking", "correlations"):
        assert both["splits"]["test"][key] == bare["splits"]["test"][key]
    hits = (rows["iou"] > 0).groupby(rows["stimulus"]).agg(["sum", "size"]).query("size == 2")["sum"]
    # Krippendorff's alpha for two coders of a yes or no, with 200 values.
    expected = 1 - 199 * (hits == 1).sum() / (hits.sum() * (200 - hits.sum()))
    assert both["splits"]["test"]["alpha"]["accuracy"] == pytest.approx(expected)
    assert build_report(record).tables["agreement"].shown["n"].tolist() == ["100", "50", "50"]


def test_a_repeat_does_not_stand_in_for_a_missing_judgment():
    record = record_of(RATES, repeated_share=0.25)
    left_out = replace(record, judgments=record.judgments[1:]).left_out
    assert left_out == {"stimuli_not_fully_judged": 1, "judgments_of_those": 0, "repeats": 100}


def test_ratings_rest_on_the_rated_targets_alone():
    record = record_of(RATES, judgments=3, quorum=2, rated_share=0.25, targets=40)
    rated = record.subset(record.stimuli["rated"])
    report = build_report(record)
    ours, theirs = (each.summary["splits"]["test"] for each in (report, build_report(rated)))
    assert ours["systems"]["good"]["ratings"] == theirs["systems"]["good"]["ratings"]
    assert ours["alpha"]["clear"] == theirs["alpha"]["clear"]
    assert [pair["n"] for pair in ours["comparisons"]] == [40, 40, 10]
    assert [row["n"] for row in ours["correlations"]] == [80, 20]
    assert report.tables["results"].shown[["n", "n rated"]].iloc[0].tolist() == ["40", "10"]
    rows, measures = judged_in(record)
    counts = open_cell(rows, Cell("test", "good", "clear"), measures[-1], record.design).counts
    assert (counts["Targets"], counts["Judgments"]) == ("10", "30")
