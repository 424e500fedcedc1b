"""Results in a notebook: warnings first, users' text as text, and a short repr."""

import pickle
from dataclasses import dataclass, replace
from html.parser import HTMLParser

import pandas as pd
import pytest

from analysis.figures import estimates
from analysis.studies.report import Report
from analysis.tables import Table
from refstudy.backend import studies, systems
from tests.crowd import add_system

MARKUP = '<script>alert("x")</script> & $a$'


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def marked_up():
    shown = pd.DataFrame({MARKUP: [MARKUP], "Gap": ["-0.50"]})
    return Table(MARKUP, MARKUP, shown, shown, 1, [MARKUP], MARKUP, [f"SIMULATED: {MARKUP}"])


def test_a_table_has_its_warning_first_its_signature_last_and_no_markup_of_the_users():
    cells = [MARKUP, "Gap", MARKUP, "\N{MINUS SIGN}0.50"]
    assert Page(marked_up()).texts == [f"SIMULATED: {MARKUP}", MARKUP, *cells, MARKUP, f"Signature: {MARKUP}"]


def test_a_heading_spans_its_columns():
    shown = pd.DataFrame({"System": ["a"], "A x": ["1"], "A y": ["2"]})
    table = Table("t", "T", shown, shown, 1, [], headings=[("System",), (MARKUP, "x"), (MARKUP, "y")])
    page = Page(table)
    assert [each["colspan"] for _, each in page.tags if "colspan" in each] == ["1", "2"]
    assert page.texts == ["T", MARKUP, "System", "x", "y", "a", "1", "2"]


def test_a_chart_and_folded_tables_are_escaped_too():
    row = {"split": "s", "system": MARKUP, "n": 5, "estimate": 0.5, "low": 0.2, "high": 0.8}
    chart = estimates(pd.DataFrame([row]), name="c", title="Success", notes=[])
    tables = {"a": marked_up(), "b": replace(marked_up(), warnings=["INTERIM: only here."])}
    page = Page(Report({"notes": [f"{MARKUP}!"]}, tables, charts={"c": chart}))
    assert "script" not in dict(page.tags)
    assert MARKUP in dict(page.tags)["img"]["alt"]
    assert {"INTERIM: only here.", f"{MARKUP}!"} <= set(page.texts)
    assert repr(replace(chart, warnings=["SIMULATED: so."])) == "<Chart [SIMULATED]: c, Success>"


def test_any_kind_of_report_has_a_short_repr_even_with_no_table():
    @dataclass(frozen=True)
    class Further(Report):
        rows: list

    report = Further({}, {}, list(range(10_000)))
    assert repr(report) == str(report) == "<Further: tables none; charts none>"
    assert Page(report).texts == []
    assert len(repr(Report({}, dict.fromkeys(map(str, range(999)), marked_up())))) < 400


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr("analysis.figures.Chart.render", lambda *_: b"")


def test_real_reports_show_their_main_table_and_need_only_analysis_to_be_read(blocks, tmp_path, undrawn):
    add_system(tmp_path, "a&<b>", [(ref, "a block") for ref in range(24)])
    keys = {"dataset": "blocks", "splits": ["testA"], "systems": ["alpha", "a&<b>"], "targets": 2}
    studies.create("study", None, keys | {"name": "pilot", "task": "locate"})
    studies.create("game", None, keys | {"name": "play", "targets": 12})
    for name in ("pilot", "play"):
        studies.open_to_all(name)
    studies.simulate("pilot", 1, 0)
    of_study = studies.report("pilot", False)
    assert Page(of_study).texts[0].startswith("SIMULATED")
    assert Page(of_study).texts.count("a&<b>") > 1
    for report in (
        of_study,
        studies.report("play", True),
        systems.score("blocks", ["alpha", "a&<b>"], "testA", False, None),
        systems.analyse("blocks", ["alpha"], None, None, None),
    ):
        page = Page(report)
        assert report.shown_tables[0].title in page.texts
        assert page.texts[-1] == f"Signature: {report.summary['signature']}"
        assert "b" not in dict(page.tags)
        assert (
            max(len(repr(each)) for each in (report, *report.tables.values(), *report.charts.values())) < 400
        )
        assert b"evalsite" not in pickle.dumps(report)
        assert b"django" not in pickle.dumps(report)
