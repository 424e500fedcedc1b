"""Browse sorts by the gap between two systems, and its ticks become a figure."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from evalsite.corpus import score_cache
from evalsite.corpus.models import Dataset
from tests.console.test_results import links, only_beta_is_found
from tests.crowd import add_system, fill, opened
from tests.reports.test_examples import babble
from tests.studies.test_point import act

GAP = {"by": "score:bleu1", "a": "ours", "b": "theirs"}


@pytest.fixture
def dataset(blocks):
    return Dataset.objects.get(name="blocks")


@pytest.fixture
def gaps(dataset):
    ours, theirs = babble(dataset, "ours", 1), babble(dataset, "theirs", 2, range(3, 24))
    return {ref: ours[ref] - theirs[ref] for ref in theirs}


def browse(client, dataset, **query):
    return client.get(f"/datasets/{dataset.pk}/browse/", query)


def listed(reply):
    return [each["target"].source_id for each in reply.context["targets"]]


def test_the_order_holds_over_pages_filters_and_directions(analyst, dataset, gaps, monkeypatch):
    monkeypatch.setattr("evalsite.console.data.views.browse.PAGE", 14)
    pages = [browse(analyst, dataset, **GAP, page=page) for page in (1, 2)]
    order = sorted(gaps, key=lambda ref: -gaps[ref])
    assert listed(pages[0]) + listed(pages[1]) == [*order, "0", "1", "2"]
    assert "3 have no gap" in pages[0].text
    assert re.search(r"Gap <b>(.*?)</b>", pages[0].text)[1] == f"{gaps[order[0]] / 4:+.2f}"

    monkeypatch.setattr(score_cache, "score_systems", lambda *_: pytest.fail("The scores were kept."))
    back = browse(analyst, dataset, **GAP | {"a": "theirs", "b": "ours"}, text="blue", system="human")
    assert listed(back) == [*sorted((ref for ref in gaps if int(ref) % 2), key=gaps.get), "1"]


def test_slow_scores_are_left_to_the_scores_pages_job(analyst, dataset, gaps, monkeypatch):
    monkeypatch.setattr(score_cache, "QUICK_EXPRESSIONS", 5)
    reply = browse(analyst, dataset, **GAP)
    assert listed(reply)[:3] == ["0", "1", "2"]
    assert links(reply.text, r"scores/\?system=ours&amp;system=theirs&amp;split=testA")
    score_cache.keep_scores(dataset, ["ours", "theirs"], "testA", ())
    assert listed(browse(analyst, dataset, **GAP))[-3:] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ({"b": ""}, "needs two systems"),
        ({"b": "ours"}, "another system"),
        ({"by": "score:x"}, "valid choice"),
    ],
)
def test_a_gap_that_cannot_be_had_is_explained(analyst, dataset, gaps, query, error):
    assert error in browse(analyst, dataset, **GAP | query).text


def test_results_link_to_the_gaps_between_their_systems(analyst, dataset):
    study = opened(targets=2, judgments=1, quorum=1)
    fill(study, only_beta_is_found)
    (address,) = links(analyst.get("/studies/pilot/report/").text, "browse/")
    reply = analyst.get(address)
    assert set(listed(reply)[:2]) == set(study.targets.values_list("source__source_id", flat=True))
    assert "alpha is better on 0, beta on 2" in reply.text
    assert reply.text.count("found by 1 of 1 worker") == reply.text.count("\N{MINUS SIGN}100 points") == 2


def test_a_point_studys_gaps_follow_its_hits(analyst, dataset):
    study = opened(task="point", targets=3, judgments=2, quorum=2, questions=[])
    refs = sorted(study.targets.values_list("source__source_id", flat=True), key=int)
    clicks = {
        "alpha": dict(zip(refs, (["other", "none"], ["hit", "several"], ["hit", "hit"]), strict=True)),
        "beta": dict(zip(refs, (["hit", "none"], ["other", "other"], ["none", "other"]), strict=True)),
    }

    def click(worker):
        act(worker, clicks[worker.stimulus.systems[0]][worker.stimulus.target.source.source_id].pop())

    fill(study, click)
    reply = browse(analyst, dataset, by="study:pilot", a="alpha", b="beta")
    assert listed(reply)[:3] == refs[::-1]
    assert re.findall(r"Gap <b>(.*?) points", reply.text) == ["+100", "+50", "\N{MINUS SIGN}50"]
    assert re.findall(r"found by (.) of 2 workers", reply.text) == list("201001")
    assert "In accuracy in pilot, alpha is better on 2, beta on 1" in reply.text


def test_ticks_last_and_become_a_figure(analyst, dataset, gaps, tmp_path):
    page = browse(analyst, dataset, target="5", tick=["9", "5"]).text
    assert 'type="hidden" name="tick" value="9"' in page
    assert 'value="5" checked' in page

    address = f"/datasets/{dataset.pk}/examples/"
    reply = analyst.get(address, GAP | {"tick": ["9", "5"], "width": "column"})
    data = reply.context["figure"].data
    assert data["ref_id"].unique().tolist() == ["9", "5"]
    assert data["system"].unique().tolist() == ["ours", "theirs", "human"]
    (download,) = links(reply.text, r"examples\.zip")
    files = ZipFile(BytesIO(analyst.get(download).content))
    assert len(files.namelist()) == 5
    assert "chosen by hand" in files.read("examples.tex").decode()

    add_system(tmp_path, "theirs", [(9, "newer")], replace=True)
    assert analyst.get(download).status_code == 410
    assert "no target with the ref_id 99" in analyst.get(address, {"tick": ["99", "\0"]}).text
