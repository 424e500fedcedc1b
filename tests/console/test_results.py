"""Results opens with the answer, and everything on it is of one moment."""

import html
import json
import random
import re
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest

from evalsite.console.results import layout
from evalsite.crowd.exclusions import exclude_member, reinstate_member
from evalsite.reports import cache as report_cache
from evalsite.reports.collect import collect
from evalsite.storage.caches import ANSWERS, REPORTS
from evalsite.studies.models import Answer
from evalsite.studies.withdrawal import withdraw
from tests.crowd import RATINGS, Participant, fill, opened
from tests.reports.games import heard, said, staged

pytestmark = pytest.mark.usefixtures("blocks")

REPORT = "/studies/pilot/report/"


def links(page, pattern):
    found = re.findall(r'(?:href|src)="([^"]+)"', page)
    return list(dict.fromkeys(html.unescape(each) for each in found if re.search(pattern, each)))


def only_beta_is_found(worker):
    worker.judge("target" if worker.stimulus.systems == ["beta"] else None)


def test_the_page_opens_with_the_ranking_and_the_main_figure(analyst):
    fill(opened(targets=6), only_beta_is_found)
    page = analyst.get(REPORT).text
    answer = page[: page.index('id="results-title"')]
    text = " ".join(re.sub("<[^>]+>", " ", answer).split())
    assert re.search(r"1 beta 100\.0% \[.+\] alpha 2 alpha 0\.0%", text)
    assert "beta did better than alpha by 100.0 percentage points" in text
    assert links(answer, r"task_success\.svg")
    assert not re.search("\N{DAGGER}|Wilson|McNemar|with these workers", page)
    assert "McNemar 0:6" in analyst.get(links(page, r"classical_tests\.md")[0]).text


def test_figures_downloads_and_stimuli_are_of_the_pages_moment_and_build_no_report(analyst, monkeypatch):
    study = opened(targets=2, judgments=1, quorum=1)
    Participant(study).finish()
    (midway := Participant(study)).send({"box": None})
    page = analyst.get(REPORT + "?iou=0.3").text
    addresses = links(page, r"\.(svg|tex)\?|stimuli/.*system=beta&amp;measure=accuracy&amp;iou|/export/")
    before = [analyst.get(address).content for address in addresses]
    assert len(addresses) > 18

    midway.send({"ratings": RATINGS})
    midway.finish()
    exclude_member("pilot", "w0001", "Too fast")
    fill(study)
    monkeypatch.setattr("evalsite.reports.kinds.study.report_as_ruled", None)
    for address, content in zip(addresses, before, strict=True):
        # A page has a fresh token for its form.
        now, then = (
            re.sub(b'value="\\w{64}"', b"", each) for each in (analyst.get(address).content, content)
        )
        assert now == then, address
    monkeypatch.setattr("analysis.studies.folder.write_charts", lambda *_: [])
    archive = ZipFile(BytesIO(analyst.get(links(page, r"export\.zip")[0]).content))
    for name in ("judgments.csv", "workers.csv", "uncounted.csv", "report.json"):
        assert archive.read(name) == analyst.get(links(page, f"/export/{name}")[0]).content
    assert json.loads(archive.read("report.json"))["sensitivity_check"] is None
    workers = pd.read_csv(BytesIO(archive.read("workers.csv")))
    assert (workers["stimuli"].tolist(), workers["excluded"].isna().all()) == ([2, 0], True)


def test_a_games_download_has_the_dataset_of_the_pages_moment(analyst):
    game = staged()
    heard(said(game, 0, "early", verified=True), 1, "success")
    (address,) = links(analyst.get("/games/play/report/").text, r"export\.zip")
    heard(said(game, 2, "belated", verified=True), 1, "success")
    archive = ZipFile(BytesIO(analyst.get(address).content))
    for name in ("rounds.csv", next(name for name in archive.namelist() if "refs" in name)):
        assert (b"early" in archive.read(name), b"belated" in archive.read(name)) == (True, False)


def test_a_link_whose_results_are_gone_works_only_while_nothing_has_changed(analyst):
    Participant(study := opened(judgments=1, quorum=1)).finish()
    (address,) = links(analyst.get(REPORT + "?iou=0.3").text, r"judgments\.csv")
    before = analyst.get(address).content
    REPORTS.clear()
    assert analyst.get(address).content == before
    opened(name="other")
    assert analyst.get(address.replace("pilot", "other")).status_code == 410
    REPORTS.clear()
    Participant(study).finish()
    refused = analyst.get(address)
    assert (refused.status_code, f'href="{REPORT}"' in refused.text) == (410, True)


def test_a_long_table_has_a_page_of_its_own(analyst, monkeypatch):
    monkeypatch.setattr(layout, "MOST_ROWS", 5)
    fill(opened(), only_beta_is_found)
    page = analyst.get(REPORT).text
    assert ("See its 6 rows" in page, "In plain words" in page) == (True, False)
    alone = analyst.get(links(page, r"comparisons\.html")[0]).text
    assert (alone.count('<th scope="row">beta'), "In plain words" in alone) == (6, True)
    assert analyst.get(REPORT + "classical_tests.html").status_code == 404


@pytest.mark.parametrize("seed", range(3))
def test_answers_that_are_added_to_kept_ones_equal_those_read_afresh(seed):
    study, chance, people = opened(targets=3), random.Random(seed), []

    def step():
        if not (busy := [each for each in people if each.refresh()["kind"] != "done"]):
            return people.append(Participant(study))
        worker = chance.choice(busy)
        if worker.step["kind"] == "locate":
            return worker.send({"box": chance.choice([None, worker.stimulus.target.box])})
        return worker.send({"ratings": RATINGS})

    def bar():
        if people:
            worker = study.workers.get(number=chance.randint(1, len(people)))
            name = f"w{worker.number:04}"
            reinstate_member("pilot", name) if worker.excluded else exclude_member("pilot", name, "Why not")

    for action in chance.choices([step, bar], [8, 1], k=14):
        action()
        action()
        kept, fresh = report_cache.kept_results(study).data, collect(study)
        pd.testing.assert_frame_equal(kept.record.judgments, fresh.record.judgments)
        pd.testing.assert_frame_equal(kept.uncounted, fresh.uncounted)
    assert list(ANSWERS.folder.iterdir())


def test_kept_answers_are_not_trusted_after_an_erasure_or_a_restore():
    study = opened(targets=2, systems=["alpha"], questions=[])
    for _ in range(2):
        Participant(study).finish()
    assert len(report_cache.kept_results(study).data.record.judgments) == 4
    # The commit that would clear the caches never comes in a test.
    withdraw(study.workers.order_by("number").first(), erase=True)
    study.workers.update(erased=False)
    assert report_cache.kept_results(study).data.record.judgments["worker"].tolist() == ["w0002"] * 2
    Answer.objects.update(data={"box": None}, created_at="2030-01-01T00:00:00Z")
    assert report_cache.kept_results(study).data.record.judgments["iou"].tolist() == [0, 0]


def test_an_erasure_on_another_machine_ends_the_links_of_this_one(analyst):
    fill(study := opened())
    (address,) = links(analyst.get(REPORT).text, r"judgments\.csv")
    withdraw(study.workers.first(), erase=True)
    assert analyst.get(address).status_code == 410
    assert not any(path.is_file() for cache in (REPORTS, ANSWERS) for path in cache.folder.rglob("*"))
