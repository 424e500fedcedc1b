"""The task `point`, and "Several fit" in `locate`, from a worker's answer to the export."""

import html
import json
import re
from itertools import cycle

import pandas as pd
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analysis.studies import build_report, read_folder
from evalsite.corpus.models import Dataset, Object
from evalsite.errors import InputError
from evalsite.studies.models import Answer, Stimulus, Study
from evalsite.studies.quality import quality_of
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.simulation.spammers import caught
from tests import crowd
from tests.console.test_designing import as_sent, preset
from tests.samples import BOXES

pytestmark = pytest.mark.usefixtures("blocks")
SEVERAL, NONE = ({"point": None, "reason": reason} for reason in ("several", "none"))
BALL = [300, 20, 30, 30]


@pytest.fixture
def triangles(blocks):
    """Each block becomes the top left half of its box, and each picture gains a ball that has no mask."""
    for thing in list(Object.objects.all()):
        x, y, w, h = thing.box
        thing.mask = [[x, y, x + w, y, x, y + h]]
        thing.save()
        if thing.box == BOXES["red"]:
            sides = dict(zip(("x", "y", "width", "height"), BALL, strict=True))
            Object.objects.create(picture=thing.picture, source_id=f"b{thing.pk}", category="ball", **sides)


def at(box, share):
    return {"point": [box[0] + share * box[2], box[1] + share * box[3]]}


def act(worker, what):
    own = worker.stimulus.target.box
    other = next(box for box in BOXES.values() if box != own)
    answers = {"hit": at(own, 0.3), "beside": at(own, 0.7), "other": at(other, 0.3), "ball": at(BALL, 0.5)}
    assert worker.send((answers | {"several": SEVERAL, "none": NONE})[what]).status_code == 200


def systems_in(name="pilot"):
    return json.loads(call_command("report", name, "--format", "json"))["splits"]["testA"]["systems"]


@pytest.mark.usefixtures("triangles", "data_only")
def test_clicks_are_judged_by_the_frozen_masks_and_reported_by_outcome(researcher, tmp_path):
    study = crowd.opened(task="point")
    Object.objects.update(mask=None)
    script = cycle([*["hit"] * 2, *["beside"] * 3, "other", "ball", *["several"] * 4, "none"])
    crowd.fill(study, lambda w: act(w, "hit" if w.stimulus.systems == ["alpha"] else next(script)))

    report = json.loads(call_command("report", "pilot", "--format", "json"))
    alpha, beta = report["splits"]["testA"]["systems"].values()
    shares = [beta[name] for name in ("accuracy", "wrong", "ambiguous", "not_found")]
    assert shares == pytest.approx([2 / 12, 5 / 12, 4 / 12, 1 / 12])
    assert (report["measure"], alpha["accuracy"], alpha["task_success"]) == ("accuracy", 1, 1)
    assert (beta["judged_by_box"], beta["covered_hits"]) == (0, 0)
    instead = {kind: each["count"] for kind, each in beta["chosen_instead"].items()}
    assert instead == {"same_category": 1, "other_category": 1, "background": 3}
    assert [each["chosen_category"] for each in beta["confusions"]] == [None, "ball", "block"]
    gaps = {each["measure"]: each["difference"] for each in report["splits"]["testA"]["comparisons"]}
    assert gaps["ambiguous"] == pytest.approx(-4 / 12)

    call_command("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    again = build_report(read_folder(tmp_path / "out")).summary
    assert (again["signature"], again["splits"]) == (report["signature"], report["splits"])
    assert pd.read_csv(tmp_path / "out" / "dictionary.csv")["meaning"].notna().all()
    judgments = pd.read_csv(tmp_path / "out" / "judgments.csv")
    assert judgments[["hit", "wrong", "ambiguous", "not_found"]].sum(axis=1).eq(1).all()

    results = researcher.get("/studies/pilot/report/").text
    link = re.search(r'href="([^"]*stimuli/[^"]*system=beta[^"]*)"', results)[1]
    page = researcher.get(html.unescape(link)).text
    assert (page.count('<circle class="hit"'), page.count('<path class="miss"')) == (2, 5)
    assert "clicked what it described" in call_command("write_up", "pilot")


def test_a_step_gives_nothing_away_and_an_answer_reads_no_mask():
    worker = crowd.Participant(crowd.opened(task="point"))
    assert set(worker.step) == {"id", "kind", "progress", "text", "image", "preload"}
    box = worker.stimulus.target.box
    with CaptureQueriesContext(connection) as queries:
        worker.send(at(box, 0.5))
    assert worker.step["kind"] == "point"
    assert not [each for each in queries if "mask" in each["sql"]]


def test_only_a_whole_answer_is_stored():
    worker = crowd.Participant(crowd.opened(task="point"))
    points = [[1], [1, 2, 3], [True, 1], ["1", 2], [-1, 5], [5, 481], [1e400, 1], "x", []]
    refused = [{}, {"point": None}, {"reason": "none"}, {"point": [1, 1], "reason": "none"}]
    refused += [{"point": None, "reason": each} for each in ("many", [], {})] + [{"point": p} for p in points]
    assert {worker.send(each).status_code for each in refused} == {400}
    worker.send({"point": [640, 480], "hit": True})
    assert [each.data for each in Answer.objects.all()] == [{"point": [640, 480]}]


@pytest.mark.usefixtures("triangles")
def test_practice_is_passed_only_on_the_object_itself():
    worker, passed = crowd.Participant(crowd.opened(task="point", practice=4)), []
    for what in ("hit", "beside", "several", "none"):
        act(worker, what)
        passed.append(worker.step["passed"])
        worker.send({})
    assert passed == [True, False, False, False]


def test_workers_agree_if_they_choose_the_same_object_wherever_they_click_it():
    study = crowd.opened(task="point", systems=["alpha"], targets=1)
    for box, share in ((BOXES["red"], 0.1), (BOXES["red"], 0.9), (BOXES["blue"], 0.5)):
        crowd.Participant(study).send(at(box, share))
    assert [row["agreement"] for row in quality_of(study)] == [0.5, 0.5, 0]


def test_checks_catch_those_who_click_blindly_or_always_decline():
    study, kinds = crowd.opened(task="point", checks=4), {}
    fill_directly("pilot", spammers=0.8, on_join=kinds.__setitem__)
    excluded, came = caught(study, kinds)
    assert set(came) == {"honest", "random", "centre", "several fit", "nothing fits"}
    assert all(excluded[kind] == came[kind] for kind in ("centre", "several fit", "nothing fits"))
    assert not study.slots.filter(trial__finished_at=None).exists()


@pytest.mark.parametrize("box", [[300, 220, 40, 40], [0, 0, 250, 480]])
def test_a_central_or_large_object_is_no_check(box):
    Object.objects.filter(x=BOXES["red"][0]).update(x=box[0], y=box[1], width=box[2], height=box[3])
    crowd.opened(task="point", checks=4)
    assert {tuple(s.target.box) for s in Stimulus.objects.filter(role="check")} == {tuple(BOXES["blue"])}


@pytest.mark.usefixtures("triangles", "data_only")
def test_a_further_wave_and_a_replication_keep_the_masks(tmp_path):
    study = crowd.opened(task="point", judgments=1, targets=2)
    crowd.fill(study, lambda worker: act(worker, "hit"))
    call_command("study", "extend", "pilot", "--targets", "2")
    crowd.fill(study, lambda worker: act(worker, "beside"))
    assert systems_in()["alpha"]["accuracy"] == 0.5
    call_command("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    pictures = tmp_path / "images"
    call_command("replicate", tmp_path / "out", "--images", pictures, "--name", "again")
    crowd.fill(Study.objects.get(name="again"), lambda worker: act(worker, "beside"))
    assert systems_in("again")["alpha"]["wrong"] == 1


def test_the_preset_asks_for_irrelevant_words_and_gives_their_share_after_a_hit(researcher):
    page = preset(researcher, Dataset.objects.get(), "point")
    researcher.post("/new/", as_sent(page, name="pilot", targets=2, systems=["alpha"], practice=0, checks=0))
    researcher.post("/studies/pilot/draft/open/")
    script = cycle([("hit", [0]), ("several", [0, 1, 2])])

    def judge(worker):
        what, marked = next(script)
        act(worker, what)
        assert worker.send({"ratings": {"irrelevant": marked}}).status_code == 200

    crowd.fill(Study.objects.get(), judge)
    alpha = systems_in()["alpha"]
    assert alpha["ratings"]["irrelevant"]["mean"] == pytest.approx(2 / 3)
    assert alpha["ratings_of_hits"]["irrelevant"]["mean"] == pytest.approx(1 / 3)


def test_a_study_with_no_answers_yet_has_a_report():
    crowd.opened(task="point")
    assert systems_in()["alpha"]["accuracy"] is None
    assert "What was chosen instead" in call_command("report", "pilot", "--all")


@pytest.mark.usefixtures("data_only")
def test_locate_reports_several_apart_from_not_found(tmp_path):
    study = crowd.opened(several_fit=True, questions=[], systems=["alpha"])
    assert "Several fit" in study.design["instructions"]
    several = {"box": None, "reason": "several"}
    script = cycle([several, several, {"box": None}, {"box": [0, 0, 5, 5]}])
    crowd.fill(study, lambda worker: worker.send(next(script)))
    alpha = systems_in()["alpha"]
    assert (alpha["ambiguous"], alpha["not_found"], alpha["accuracy"]) == (0.5, 0.25, 0)
    call_command("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    assert build_report(read_folder(tmp_path / "out")).summary["splits"]["testA"]["systems"]["alpha"] == alpha
    with pytest.raises(InputError, match="ambiguous"):
        crowd.design(several_fit=True, questions=[{"name": "ambiguous", "text": "Is it?"}])


def test_locate_without_the_key_stores_and_takes_nothing_of_it():
    study = crowd.opened(questions=[{"name": "ambiguous", "text": "Is it?"}])
    assert "several_fit" not in study.design
    assert {tuple(each.masks) for each in study.targets.all()} == {()}
    assert crowd.Participant(study).send({"box": None, "reason": "several"}).status_code == 400
