"""Listeners as scores, as rerankers and beside a study's workers, from commands and from the console."""

import base64
import io
import json
import random
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import call_command
from PIL import Image
from scipy import stats

from analysis.messages import UserError
from analysis.scores.model_scores import Result
from analysis.studies import build_report, read_folder
from evalsite.corpus.models import Dataset, Expression, ExpressionScore, Picture, Scorer, System
from evalsite.corpus.outputs import export_outputs
from evalsite.corpus.withdrawal import erase_expressions
from evalsite.jobs import runner, states
from evalsite.jobs.listeners.registry import LISTENERS
from evalsite.jobs.listeners.rerank import best_of
from evalsite.jobs.listeners.trained import TrainedListener
from evalsite.jobs.models import Job, TrainedModel
from generators.settings import resolve
from tests import crowd
from tests.chat_server import chat_server, completion
from tests.conftest import signed_in
from tests.samples import BOXES
from tests.toys import leftmost

pytestmark = pytest.mark.django_db(transaction=True)
TARGETS = 24


def side_of(ref):
    return "right" if ref % 2 else "left"


@pytest.fixture(autouse=True)
def asked(tmp_path, monkeypatch):
    """`sides` tells each block's side, and `lefty` says left of all. Gives the texts that the toy heard."""
    crowd.import_blocks(tmp_path, TARGETS // 2)
    crowd.add_system(tmp_path, "sides", [(ref, f"the {side_of(ref)} one") for ref in range(TARGETS)])
    crowd.add_system(tmp_path, "lefty", [(ref, "on the left") for ref in range(TARGETS)])
    monkeypatch.setitem(LISTENERS, "leftmost", "tests.toys.leftmost.Leftmost")
    heard, listen = [], leftmost.Leftmost.listen

    def listening(self, queries, *more):
        heard.extend(each.text for each in queries)
        return listen(self, queries, *more)

    monkeypatch.setattr(leftmost.Leftmost, "listen", listening)
    monkeypatch.setattr(TrainedListener, "listen", listening)
    return heard


def run(*words):
    return call_command(*map(str, words), stdout=io.StringIO(), stderr=io.StringIO())


def score(*systems, listener="leftmost", more=("--format", "json")):
    said = run("score", "blocks", *systems, "--split", "testA", "--no-meteor", "--listener", listener, *more)
    return json.loads(said) if "json" in more else said


def work_off():
    runner.run(states.claim(Job.objects.latest("pk").pk, foreground=False))
    assert Job.objects.latest("pk").state == "done", Job.objects.latest("pk").outcome


def trained(name, start=None, split="train"):
    """A listener's row, which listens as the toy does."""
    fields = {
        "settings": resolve({"arch": "listener", "features": "geometry"}, targets=24).model_dump(),
        "summary": {"checkpoint": name * 3},
    }
    fields |= {"key": name, "train_split": split, "val_split": "val", "start": start}
    return TrainedModel.objects.create(dataset=Dataset.objects.get(), name=name, **fields)


def test_it_is_a_score_like_the_others(tmp_path):
    found = score("sides", "lefty", "human", more=("--format", "json", "--out", tmp_path / "out"))
    assert [found["systems"][name]["listener"] for name in ("sides", "lefty")] == [1, 0.5]
    exact = stats.binomtest(12, 12).proportion_ci()
    assert found["systems"]["sides"]["intervals"]["listener"] == pytest.approx([exact.low, exact.high])
    said = pd.DataFrame(export_outputs("blocks", "human"))
    hits = said["sent"].str.contains("left") == (said["ref_id"] % 2 == 0)
    assert found["systems"]["human"]["listener"] == pytest.approx(hits.groupby(said["ref_id"]).mean().mean())
    gap = next(row for row in found["comparisons"] if row["metric"] == "listener")
    assert (gap["difference"], gap["p"]) == (0.5, pytest.approx(stats.binomtest(12, 12).pvalue))
    assert "model-listener:leftmost@" in found["signature"]
    assert "leftmost (model listener)" in (tmp_path / "out/tables/scores.md").read_text()
    assert pd.read_csv(tmp_path / "out/item_scores.csv").query("system == 'lefty'")["listener"].sum() == 12


def test_a_text_is_resolved_once_and_a_changed_one_again(asked, tmp_path):
    score("lefty")
    run("rename", "system", "blocks", "lefty", "port")
    run("rename", "dataset", "blocks", "bricks")
    run("rename", "dataset", "bricks", "blocks")
    assert (score("port")["systems"]["port"]["listener"], len(asked)) == (0.5, TARGETS)
    rows = [(ref, {0: "", 1: "the right"}.get(ref, "on the left")) for ref in range(TARGETS)]
    crowd.add_system(tmp_path, "port", rows[::-1], replace=True)
    score("port", more=("--out", tmp_path / "out"))
    items = pd.read_csv(tmp_path / "out/item_scores.csv")
    assert (items["listener"][:4].tolist(), asked[TARGETS:]) == ([0, 1, 1, 0], ["the right"])


def test_results_go_with_what_they_are_about(tmp_path):
    trained("geo")
    crowd.add_system(tmp_path, "twin", [(ref, "on the left") for ref in range(TARGETS)])
    score("sides", "lefty", listener="geo")
    erase_expressions(Expression.objects.filter(system__name="sides", target__source_id="0"))
    run("delete", "system", "blocks", "lefty", "--yes")
    assert ExpressionScore.objects.count() == 2 * TARGETS - 1
    run("delete", "system", "blocks", "twin", "--yes")
    assert ExpressionScore.objects.count() == TARGETS - 1
    run("delete", "model", "blocks", "geo", "--yes")
    assert not ExpressionScore.objects.exists()
    score("sides")
    run("delete", "dataset", "blocks", "--yes")
    assert not Scorer.objects.exists()


def test_a_split_that_it_was_trained_on_is_said():
    trained("later", start=trained("first", split="testA"))
    assert "SEEN: the listener was trained on testA" in score("sides", listener="later", more=())
    assert not any("SEEN" in each for each in score("sides", listener=trained("apart").name)["warnings"])


def test_a_reranked_system_is_marked_for_that_listener_and_its_relatives():
    trained("child", start=trained("geo"))
    trained("apart")
    run("generate", "blocks", "voa", "--split=testA", "--system=best", "--n=4", "--rerank=geo")
    run("rename", "model", "blocks", "geo", "renamed")
    assert len(export_outputs("blocks", "best")) == TARGETS
    assert System.objects.get(name="best").origin["reranked_by"] == "renamed"
    for name, is_marked in {"renamed": True, "child": True, "apart": False}.items():
        systems = score("best", "sides", listener=name)["systems"]
        assert [each["listener_reranked"] for each in systems.values()] == [is_marked, False]
        assert ("(reranked by it)" in score("best", listener=name, more=())) == is_marked
    crowd.fill(crowd.opened(systems=["best", "sides"]))
    assert "(reranked by it)" in run("report", "pilot", "--listener", "child")


@pytest.mark.parametrize("seed", range(20))
def test_reranking_keeps_the_likeliest_distinct_texts(seed):
    draw = random.Random(seed)
    chances = {text: draw.random() for text in ["", *"abcdef"]}
    texts = [*draw.choices(list(chances), k=8), "a", "b"]
    results = [Result(float(chances[each] > 0.5), chances[each]) for each in texts]
    assert best_of(texts, results, 2) == sorted(set(texts) - {""}, key=chances.get)[::-1][:2]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--rerank=leftmost", "must be more than"),
        ("--keep=2", "goes with"),
        ("--rerank=nobody", "no listener 'nobody'"),
        ("--rerank=openai:seer", "There is no default"),
    ],
)
def test_a_bad_request_to_rerank_starts_nothing(words, said):
    with pytest.raises(UserError, match=said):
        run("generate", "blocks", "type-only", "--split=testA", "--system=best", words)
    assert not Job.objects.exists()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy-0123456789")
    monkeypatch.setattr("evalsite.jobs.listeners.chat.replies_folder", lambda: tmp_path / "replies")
    with chat_server() as server:
        yield server


def test_a_chat_listener_is_blind_and_paid_once(server):
    """Both blocks of a picture have one text, so a blind request is the same for both, and hits one."""
    server.answer = lambda asked: completion("Box 1.")
    chat = {"listener": "openai:seer", "more": ("--endpoint", server.url, "--format", "json")}
    assert score("lefty", **chat)["systems"]["lefty"]["listener"] == 0.5
    pictures = Picture.objects.values("file").distinct().count()
    assert len(server.asked) == pictures
    parts = {part["type"]: part for part in server.asked[0]["messages"][0]["content"]}
    assert '"on the left"' in parts["text"]["text"]
    assert Image.open(
        io.BytesIO(base64.b64decode(parts["image_url"]["image_url"]["url"].split(",")[1]))
    ).width
    Scorer.objects.all().delete()
    score("lefty", **chat)
    assert len(server.asked) == pictures


@pytest.mark.parametrize("reply", [completion("1 or 2"), completion("3"), completion("1", "length")])
def test_an_unreadable_reply_is_a_counted_miss(server, reply):
    server.answer = lambda asked: reply
    found = score("lefty", listener="openai:seer", more=("--endpoint", server.url, "--format", "json"))
    assert [found["systems"]["lefty"][key] for key in ("listener", "listener_unreadable")] == [0, TARGETS]


def test_the_console_calls_only_the_sites_endpoints_and_says_the_cost_first(server, monkeypatch):
    client, page = signed_in("researcher"), f"/datasets/{Dataset.objects.get().pk}/scores/"
    address = (
        f"{page}?system=sides&split=testA&listener=openai:&listener_model=m&listener_endpoint={server.url}"
    )
    assert client.post(address).status_code == 400
    monkeypatch.setenv("REFSTUDY_CHAT_ENDPOINTS", server.url)
    assert client.post(f"{address}/other").status_code == 400
    assert " calls to m at " in client.get(address).text
    assert not server.asked
    client.post(address)
    work_off()
    assert "openai:m (model listener)" in client.get(Job.objects.get().arguments["next"]).text
    assert "listener" in client.get(address.replace("/?", "/item_scores.csv?")).text


def test_the_console_reranks():
    client = signed_in("researcher")
    typed = {"speaker": "type-only", "dataset": Dataset.objects.get().pk, "split": "testA", "system": "best"}
    client.post("/models/rules/", typed | {"n": 3, "rerank": "leftmost", "keep": 2})
    work_off()
    assert len(export_outputs("blocks", "best")) == 2 * TARGETS


def as_the_toy_does(worker):
    """Locate the left block if the text says left, and else the right one."""
    target = worker.stimulus.target
    boxes = sorted([target.box, *(each["box"] for each in target.others)])
    worker.judge(boxes[0 if "left" in worker.stimulus.texts[0] else -1])


def test_a_study_shows_it_beside_the_workers_and_changes_nothing_else(tmp_path):
    crowd.fill(crowd.opened(targets=10, systems=["sides", "lefty", "human"]), as_the_toy_does)
    client, before = signed_in("researcher"), json.loads(run("report", "pilot", "--format", "json"))
    assert "(model listener)" not in client.get("/studies/pilot/report/").text
    crowd.add_system(tmp_path, "sides", [(ref, "replaced since") for ref in range(TARGETS)], replace=True)
    client.post("/studies/pilot/listener/", {"listener": "leftmost"})
    work_off()
    assert "leftmost (model listener)" in client.get("/studies/pilot/report/").text
    assert "rho between leftmost (model listener)" in client.get("/studies/pilot/write-up/").text
    for name in ("study.json", "stimuli.csv", "judgments.csv"):
        (tmp_path / name).write_bytes(client.get(f"/studies/pilot/export/{name}").content)
    after = json.loads(run("report", "pilot", "--format", "json"))
    assert build_report(read_folder(tmp_path)).summary["splits"] == after["splits"]

    split = after["splits"]["testA"]
    assert [(row["n"], row["agreement"]) for row in split.pop("model_scores")] == [(10, 1)] * 3
    own = [row for row in split["correlations"] if row["score"] == "listener:leftmost"]
    cider = next(row for row in split["correlations"] if row["score"] == "cider")
    assert (own[0]["rho"], own[0]["n"], own[0]["cider_rho"]) == (pytest.approx(1), cider["n"], cider["rho"])
    split["correlations"] = [row for row in split["correlations"] if row not in own]
    del after["model_scores"]
    assert after == before


def clicks_as_the_toy_does(worker):
    x, y, width, height = sorted(BOXES.values())[0 if "left" in worker.stimulus.texts[0] else -1]
    assert worker.send({"point": [x + width / 2, y + height / 2]}).status_code == 200


def test_a_point_study_has_it_over_its_waves_and_an_imported_score_too(tmp_path):
    crowd.fill(study := crowd.opened(task="point", systems=["lefty"], targets=6), clicks_as_the_toy_does)
    run("study", "extend", "pilot", "--targets", 4)
    crowd.fill(study, clicks_as_the_toy_does)
    (tmp_path / "s.csv").write_text("\n".join(["ref_id,odd", *(f"{n},{n % 2}" for n in range(TARGETS))]))
    run("import_scores", "blocks", "lefty", tmp_path / "s.csv", "--ids=ref")
    found = json.loads(run("report", "pilot", "--listener", "leftmost", "--format", "json"))
    rho = {row["score"]: (row["n"], row["rho"]) for row in found["splits"]["testA"]["correlations"]}
    assert [rho["listener:leftmost"], rho["imported:odd"]] == [(10, pytest.approx(n)) for n in (1, -1)]


def test_a_comparison_sets_the_listeners_lead_against_the_preference():
    def prefers_the_true_one(worker):
        side = side_of(int(worker.stimulus.target.source.source_id))
        worker.send({"choice": int(side not in worker.step["texts"][0])})

    crowd.fill(crowd.opened(task="compare", systems=["sides", "alpha"], targets=10), prefers_the_true_one)
    found = json.loads(run("report", "pilot", "--listener", "leftmost", "--format", "json"))
    assert [row["n"] for row in found["splits"]["testA"]["correlations"] if "listener" in row["score"]] == [
        10
    ]


def test_the_guide_shows_the_toy_as_it_is():
    guide = Path(__file__).parents[2] / "docs/contributor/listeners.md"
    assert Path(leftmost.__file__).read_text() in guide.read_text()
