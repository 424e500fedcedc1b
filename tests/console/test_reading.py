import html
import re
from collections import Counter
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalsite.console.results.views import report as report_views
from evalsite.crowd.exclusions import exclude_member
from evalsite.reports.kinds import study as study_reports
from tests.crowd import RATINGS, Participant, add_sets, fill, opened
from tests.reports.games import heard, said, staged

pytestmark = pytest.mark.usefixtures("blocks")

REPORT = "/studies/pilot/report/"
HITS = {"alpha": [3, 2, 2], "beta": [3, 1, 2]}


def scripted():
    """HITS gives, for each target, how many of its three workers hit it."""
    study, turns = opened(targets=3), Counter()
    places = {target.pk: place for place, target in enumerate(study.targets.all())}

    def act(worker):
        stimulus = worker.stimulus
        turns[stimulus.pk] += 1
        hits = turns[stimulus.pk] <= HITS[stimulus.systems[0]][places[stimulus.target_id]]
        worker.judge("target" if hits else [0, 0, 5, 5], RATINGS | {"grammaticality": 5 if hits else 2})

    fill(study, act)


def cells(page, table):
    """The rows of a table, each as pairs of text and address."""
    body = page.split(f'id="{table}-title"')[1].split("</table>")[0]
    rows = (re.findall(r'<a class="cell" href="([^"]+)">([^<]+)', row) for row in body.split("<tr>"))
    return [[(text, html.unescape(address)) for address, text in row] for row in rows if row]


def counts(page):
    return dict(re.findall(r"<dt>([^<]+)</dt><dd>([^<]+)", page))


def test_a_cell_opens_stimuli_whose_counts_are_its_own_under_the_pages_rule(analyst, monkeypatch):
    scripted()
    page = analyst.get(REPORT).text
    n, success, *_ = beta = cells(page, "results")[1]
    shown = analyst.get(success[1]).text
    assert (n[0], success[0]) == ("3", "66.7%")
    totals = {"Targets": "3", "Successes": "2", "Judgments": "9", "Hits": "6", "Not found": "0"}
    assert counts(shown) == totals | {"Task success": "66.7%"}
    assert [shown.count(f'<rect class="{kind}"') for kind in ("target", "hit", "miss")] == [3, 6, 3]
    assert re.findall(r"(?:Success|Failure): \d", shown)[0] == "Failure: 1"
    assert beta[4][0].startswith("5 (4.00")
    assert counts(analyst.get(beta[4][1]).text)["Grammaticality"] == "4.00"
    for table, column, label in [("accuracy", 2, "Accuracy"), ("by_category", 1, "Task success")]:
        text, address = cells(page, table)[-1][column]
        assert counts(analyst.get(address).text)[label] == text

    queries = []
    for size in (1, 3):
        monkeypatch.setattr(report_views, "STIMULI_ON_A_PAGE", size)
        with CaptureQueriesContext(connection) as made:
            assert analyst.get(success[1]).text.count("<article") == size
        queries.append(len(made))
    assert queries[0] == queries[1]

    pair = analyst.get(cells(page, "comparisons")[0][0][1]).text
    assert counts(pair) == {"Targets": "3", "Better for alpha": "1", "Better for beta": "0", "Alike": "2"}
    assert re.findall(r'">((?:Success|Failure): \d)', pair)[:2] == ["Success: 2", "Failure: 1"]

    text, address = cells(analyst.get(REPORT + "?quorum=3").text, "results")[0][1]
    strict = analyst.get(address).text
    assert text == counts(strict)["Task success"] == "33.3%"
    assert "SENSITIVITY CHECK" in strict
    for wrong in ("&system=nobody", "&versus=alpha", "&measure=x", "&split=val", "&quorum=9"):
        assert analyst.get(address + wrong).status_code == 404


def test_a_report_is_built_once_until_an_answer_or_an_exclusion_changes_it(analyst, monkeypatch):
    built, build = [], study_reports.report_as_ruled
    monkeypatch.setattr(study_reports, "report_as_ruled", lambda record: built.append(1) or build(record))
    study = opened(systems=["alpha"], targets=2, judgments=1, quorum=1, questions=[])

    def targets():
        return analyst.get(REPORT + "?format=json").json()["splits"]["testA"]["systems"]["alpha"]["n"]

    worker = Participant(study)
    worker.judge()
    assert targets() == 1
    table = analyst.get(REPORT + "results.tex")
    assert "INTERIM" in table.text
    for reply in (table, analyst.get("/studies/pilot/export/judgments.csv")):
        assert "-interim." in reply.headers["Content-Disposition"]
    assert len(built) == 1
    worker.judge()
    assert targets() == 2
    exclude_member("pilot", "w0001", "careless")
    assert targets() == 0


def test_a_sets_cell_shows_which_members_pass(analyst, tmp_path):
    add_sets(tmp_path, "sets", ["good {}", "bad {}"])
    study = opened(task="rate-set", systems=["sets"], set_size=2, targets=2, judgments=1, quorum=1)
    fill(study, lambda worker: worker.judge_set(lambda text: "good" in text, diversity=4))
    row = cells(analyst.get(REPORT).text, "results")[0]
    shown = analyst.get(row[1][1]).text
    assert row[1][0] == counts(shown)["Quality"] == "1.00"
    assert Counter(re.findall(r"(Pass|Fail)</span> <q>(\w+)", shown)) == {
        ("Pass", "good"): 2,
        ("Fail", "bad"): 2,
    }
    assert row[4][0] == counts(analyst.get(row[4][1]).text)["Diversity"] == "4.00"


def test_a_games_cell_shows_its_clicks_and_a_timeout_has_no_time(analyst):
    phrase = said(staged(systems=["alpha"], expressions=0), 0, "<i>it</i>", "alpha")
    for listener, (outcome, seconds) in enumerate([("success", 1), ("miss", 2), ("timeout", 60)], 1):
        heard(phrase, listener, outcome, seconds)
    text, address = cells(analyst.get("/games/play/report/").text, "results")[0][4]
    shown = analyst.get(address).text
    totals = {
        "Targets": "1",
        "Judgments": "3",
        "Hits": "1",
        "Not found": "0",
        "Timeouts": "1",
        "Reported": "0",
    }
    assert counts(shown) == totals | {"Median seconds": text}
    assert text == "1.50"
    assert shown.count('<circle class="hit"') == shown.count('<path class="miss"') == 1
    assert "<i>" not in shown


def test_an_unfinished_games_zip_is_marked_and_holds_the_files_that_are_offered_singly(analyst):
    heard(said(staged(), 0, "the left one", verified=True), 1, "success")
    archive = ZipFile(BytesIO(analyst.get("/studies/play/export.zip").content))
    assert all(b"INTERIM" in archive.read(name) for name in ("README.md", "tables/collection.tex"))
    assert any(name.startswith("images/") for name in archive.namelist())
    offered = re.findall(r'href="/studies/play/export/([^"?]+)', analyst.get("/games/play/report/").text)
    assert {*offered, "README.md"} == {name for name in archive.namelist() if "/" not in name}
    for name in ("rounds.csv", "game.json"):
        assert analyst.get(f"/studies/play/export/{name}").content == archive.read(name)


def test_the_analysis_page_takes_a_word_list_and_names_what_is_wrong_with_one(researcher):
    def upload(content):
        return researcher.post("/datasets/blocks/analysis/", {"words": SimpleUploadedFile("w.toml", content)})

    query = upload(b'colour = ["block"]').url
    words = researcher.get(f"/datasets/blocks/analysis/words.toml{query}").text
    assert 'colour = [\n  "block",\n]' in words
    assert researcher.get("/datasets/blocks/analysis/?words=gone").status_code == 400
    assert "There is no list" in upload(b'smell = ["sweet"]').text
