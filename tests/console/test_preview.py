import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalsite.crowd import lifecycle
from evalsite.crowd.lifecycle import open_subject, save_draft
from evalsite.game.design import GameDesign
from tests import crowd
from tests.players import Room


@pytest.fixture
def ask(researcher, tmp_path):
    """Calls as the page does, and fails if one writes."""
    crowd.import_blocks(tmp_path)
    kept = {"sitting": ""}

    def ask(name, **body):
        sent = {"name": name, "body": body} | kept
        with CaptureQueriesContext(connection) as queries:
            reply = researcher.post("/studies/pilot/draft/preview/call/", sent, "application/json").json()
        assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
        kept["sitting"] = reply.get("sitting", kept["sitting"])
        return reply

    return ask


def answer_to(step):
    return {"locate": {"box": [1, 2, 3, 4]}, "rate": {"ratings": crowd.RATINGS}}.get(step["kind"], {})


def form_of(step):
    return step["kind"], sorted(step), step.get("progress"), step.get("box"), step.get("questions")


def test_a_preview_has_the_steps_of_a_real_assignment_and_stores_nothing(ask, researcher):
    lifecycle.save_draft(crowd.design(targets=2, practice=1, checks=1))
    assert "nothing is stored" in researcher.get("/studies/pilot/draft/preview/").text
    seen = [ask("join")["step"]]
    assert ask("answer", step=seen[0]["id"], answer={})["error"] == "invalid"
    while seen[-1]["kind"] != "done":
        seen.append(ask("answer", step=seen[-1]["id"], answer=answer_to(seen[-1]))["step"])

    worker = crowd.Participant(lifecycle.open_subject("pilot"))
    assert worker.step["text"] == seen[0]["text"]
    for step in seen[:-1]:
        assert form_of(step) == form_of(worker.step)
        worker.send(answer_to(step))
    assert worker.step["kind"] == "done"


def test_a_preview_starts_again_once_its_draft_has_changed(ask):
    lifecycle.save_draft(crowd.design())
    ask("join")
    lifecycle.save_draft(crowd.design(seed=2))
    assert ask("step")["error"] == "token"


def test_a_games_preview_plays_each_role_by_the_real_rules(ask, monkeypatch):
    save_draft(GameDesign(name="pilot", dataset="blocks", targets=4, banned=["left"]))
    ask("game/join")

    def move(type, **more):
        return ask("move", type=type, round="0", **more)["told"]

    move("ready")
    heard = move("shown")
    assert (heard["round"]["role"], heard["round"]["target"]) == ("listener", None)
    assert move("click", point=None)["round"]["outcome"] == "miss"
    move("ready")
    assert move("shown")["round"]["stage"] == "speaking"
    assert move("say", text="on the left")["error"] == "banned"
    assert move("say", text="a block")["round"]["outcome"] == "queued"
    assert move("ready")["phase"] == "over"

    real = Room(open_subject("pilot"), monkeypatch).join().ready(alone=True).show().state
    for part in (lambda state: state, lambda state: state["you"], lambda state: state["round"]):
        assert part(heard).keys() == part(real).keys()
