"""The questionnaire that ends a first assignment: its step, what is published of it, and its erasure."""

import json
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from analysis.power.assumptions import assumed_of
from analysis.power.effort import effort
from analysis.spreadsheet import read_csv
from evalsite.crowd import lifecycle
from evalsite.crowd.exclusions import exclude_member
from evalsite.errors import InputError
from evalsite.recruiting import arrivals, syncing
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services.base import Arrival
from evalsite.recruiting.subjects import expected_minutes
from evalsite.reports.kinds import reporter_of
from evalsite.reports.replication import package_of
from evalsite.studies import looks
from evalsite.studies.models import QuestionnaireReply
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.study_file import parse_design
from tests.crowd import Participant, add_sets, design, opened, post
from tests.judgments.files import run
from tests.recruiting.conftest import market  # noqa: F401
from tests.searching import files_with
from tests.sequential import SEQUENTIAL, alpha_wins, import_many
from tests.withdrawals.conftest import home  # noqa: F401
from tests.withdrawals.steps import WORD, in_the_home, leave

QUESTIONS = [
    {"name": "native", "text": "Is English your first language?", "scale": "yes-no"},
    {"name": "age", "text": "How old are you?", "type": "choice", "options": ["Young", "Middling", "Old"]},
    {"name": "devices", "text": "What do you use?", "type": "choices", "options": ["Phone", "Laptop"]},
    {"name": "job", "text": "What is your job?", "type": "text"},
]
ASKING = {"questionnaire": QUESTIONS, "comment": True}
SMALL = {"systems": ["alpha"], "targets": 1, "questions": [], "judgments": 20}


def at_the_end(worker, act=Participant.judge):
    while worker.step["kind"] not in ("questionnaire", "done"):
        act(worker)
    return worker


def replied(study, comment=WORD, **answers):
    worker = at_the_end(Participant(study))
    assert worker.send({"answers": answers, "comment": comment}).status_code == 200
    return worker


def stored():
    return list(QuestionnaireReply.objects.order_by("pk").values_list("answers", "comment"))


def test_a_study_without_one_has_neither_the_keys_nor_the_step(blocks):
    worker = at_the_end(Participant(study := opened(**SMALL)))
    assert not {"questionnaire", "comment"} & study.design.keys()
    assert worker.step.keys() == {"id", "kind", "code", "more"}
    assert post("answer", {"step": "questionnaire", "answer": {}}, worker.token).json()["error"] == "step"
    assert "questionnaire" not in Client().get(f"/s/{study.key}").text.split("<body")[1]
    with pytest.raises(InputError, match="no comment box"):
        run("study", "comments", "pilot")


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        (QUESTIONS[:1] * 2, "listed 2 times"),
        ([{"name": "a", "text": "?", "type": "words"}], "description"),
        ([QUESTIONS[3] | {"required": True}], "skip"),
    ],
)
def test_questions_that_cannot_be_asked_are_refused(questions, cause):
    with pytest.raises(InputError, match=f"questionnaire.*{cause}"):
        design(questionnaire=questions)


def test_it_is_asked_once_and_the_first_reply_stands(blocks):
    study = opened(**SMALL | ASKING | {"targets": 2, "batch": 1, "assignments_per_worker": 2})
    assert "If you withdraw, all of it is erased." in Client().get(f"/s/{study.key}").text
    worker = Participant(study)
    assert post("answer", {"step": "questionnaire", "answer": {}}, worker.token).json()["error"] == "step"
    step = at_the_end(worker).step
    assert [each["name"] for each in step["questions"]] == ["native", "age", "devices", "job"]
    assert worker.refresh() == step
    worker.send({"answers": {"native": 0, "age": None, "devices": [], "job": " "}, "comment": " Fun\0 "})
    assert worker.step == {"id": "done", "kind": "done", "code": step["code"], "more": True}
    again = post("answer", {"step": "questionnaire", "answer": {"answers": {"native": 1}}}, worker.token)
    assert (again.json()["step"], stored()) == (worker.step, [({"native": 0, "devices": []}, "Fun")])
    worker.step = post("more", {}, worker.token).json()["step"]
    assert at_the_end(worker).step["kind"] == "done"


def test_a_bad_reply_stores_nothing_and_a_skip_ends_it(blocks):
    worker = at_the_end(Participant(opened(**SMALL | ASKING)))
    answers = [[], {"height": 1}, {"native": 7}, {"age": 4}, {"job": 3}]
    for bad in [*({"answers": each} for each in answers), {"comment": 1}, {"comment": "x" * 2001}, {"a": 1}]:
        assert (worker.send(bad).json()["error"], stored()) == ("invalid", [])
    worker.send({})
    assert worker.refresh()["kind"] == "done"


def test_somebody_who_was_cut_short_is_not_asked(blocks):
    worker = Participant(opened(**SMALL | ASKING))
    lifecycle.close_subject("pilot")
    assert worker.refresh()["kind"] == "done"


def test_workers_who_leave_at_it_hold_up_no_look(db, tmp_path):
    import_many(tmp_path)
    study = opened(**SEQUENTIAL | ASKING)
    for _ in range(4):
        assert at_the_end(Participant(study), alpha_wins).step["kind"] == "questionnaire"
    looks.decide_due(study)
    assert list(study.looks.values_list("outcome", "judgments")) == [("difference", 32)]


def test_a_worker_who_never_replies_is_paid(market):  # noqa: F811
    opened(**SMALL | ASKING)
    market.publish()
    worker = at_the_end(market.accept("A1").enter())
    assert worker.enter().step["code"]
    worker.submit()
    market.sync()
    assert (market.paid(), stored()) == ([("A1", "reward", "1.00")], [])


def test_a_plain_link_owes_the_code_that_the_questionnaire_shows(blocks):
    opened(**SMALL | ASKING)
    run("recruit", "publish", "pilot", "--service", "link", "--reward", "1.5", "--budget", "30", "--yes")
    worker = Participant.__new__(Participant)
    ticket = arrivals.ticket_for(Posting.objects.get(), Arrival("", ""))
    worker.token, worker.step = arrivals.arrive(ticket, "a" * 16).values()
    assert at_the_end(worker).step["kind"] == "questionnaire"
    syncing.sync_all()
    assert f"approve,owed,{worker.step['code']},,1.50" in run("recruit", "ledger", "pilot", "--format", "csv")


def test_it_counts_in_the_advertised_and_the_planned_time(blocks):
    """Six boxes take 60 seconds, reading 60, the questions 5 + 4 + 6 + 15, and the comment 30."""
    keys = SMALL | {"targets": 6, "batch": 6}
    longer = opened(
        name="longer", **keys | ASKING | {"questionnaire": [*QUESTIONS, QUESTIONS[0] | {"name": "b"}]}
    )
    for study, minutes in ((opened(name="plain", **keys), 2), (opened(**keys | ASKING), 3), (longer, 4)):
        assert expected_minutes(study) == effort(assumed_of(study.design), 6).minutes == minutes


def test_simulated_workers_reply_in_another_task(blocks, tmp_path):
    add_sets(tmp_path, "sets", [f"{word} {{}}" for word in "abcde"])
    study = opened(task="rate-set", systems=["sets"], targets=1, judgments=12, **ASKING)
    assert fill_directly("pilot")
    assert len(stored()) == study.workers.count() == 12
    assert "simulated workers whose work counts" in run("write_up", "pilot")


def test_the_preview_asks_it_and_stores_nothing(blocks, researcher):
    lifecycle.save_draft(design(**SMALL | ASKING))

    def ask(name, earlier, **body):
        sent = {"name": name, "body": body, "sitting": earlier.get("sitting", "")}
        return researcher.post("/studies/pilot/draft/preview/call/", sent, "application/json").json()

    first = ask("join", {})
    last = ask("answer", first, step=first["step"]["id"], answer={"box": None})
    assert ask("answer", last, step="questionnaire", answer={"comment": 1})["error"] == "invalid"
    assert ask("answer", last, step="questionnaire", answer={"comment": "Hi"})["step"]["kind"] == "done"
    assert stored() == []


def test_a_closed_study_publishes_coarse_counts_and_no_text(home, blocks, data_only, analyst, tmp_path):  # noqa: F811
    study = opened(**SMALL | ASKING)
    for n in range(11):
        devices = [1, 2][: 1 + (n < 5)]
        replied(study, native=int(n < 6), age=1 if n else 3, devices=devices, job=WORD)
    replied(study, native=1)
    exclude_member("pilot", "w0012", "Careless")
    leave(replied(study, native=1), erase=False)
    assert "once the study is closed" in run("write_up", "pilot")
    assert "questionnaire" not in json.loads(run("report", "pilot", "--format=json"))

    lifecycle.close_subject("pilot")
    run("export", "pilot", "--out", tmp_path / "out")
    rows = read_csv(tmp_path / "out" / "questionnaire.csv")
    assert rows[["question", "answer", "workers", "asked"]].to_numpy().tolist() == [
        ["native", "“Yes”", "6", "11"],
        ["native", "“No” or no answer", "5", "11"],
        ["age", "“Young” or “Middling” or “Old” or no answer", "", "11"],
        ["devices", "“Phone”", "", "11"],
        ["devices", "“Laptop”", "5", "11"],
        ["devices", "“None of these”", "", "11"],
    ]
    page = analyst.get("/studies/pilot/write-up/").text
    assert "“Yes”: 6; “No” or no answer: 5." in page
    assert WORD not in page
    assert files_with([WORD], tmp_path / "out") == files_with([WORD], home) == []


def test_only_researchers_and_the_command_get_free_text_and_it_stays_text(blocks, researcher, analyst):
    study = opened(**SMALL | ASKING)
    replied(study, "b <script>\x1b[2J\nmore", job="Cook")
    replied(study, "A thought")
    page = researcher.get(address := "/studies/pilot/questionnaire/").text
    assert "b &lt;script&gt;" in page
    assert "w0001" not in page
    assert analyst.get(address).status_code == 403
    assert address in researcher.get("/studies/pilot/").text
    assert address not in analyst.get("/studies/pilot/").text
    printed = "What is your job? (1)\n- Cook\n\nComments (2)\n- A thought\n- b <script>[2J\n  more"
    assert run("study", "comments", "pilot").strip() == printed
    assert json.loads(run("study", "comments", "pilot", "--format=json"))[0]["texts"] == ["Cook"]


@pytest.mark.parametrize("erase", [False, True])
def test_any_withdrawal_erases_the_reply_even_after_a_restore(home, blocks, tmp_path, erase):  # noqa: F811
    study = opened(**SMALL | ASKING)
    leaver, _ = replied(study, job=WORD), replied(study, "Stays")
    run("backup", tmp_path / "backup.zip")
    leave(leaver, erase)
    assert (stored(), in_the_home(WORD)) == ([({}, "Stays")], [])
    call_command("flush", interactive=False)
    run("restore", tmp_path / "backup.zip")
    assert (stored(), in_the_home(WORD)) == ([({}, "Stays")], [])


@pytest.mark.database("sqlite")
def test_a_withdrawal_erases_it_in_the_copy_of_an_upgrade(home, blocks):  # noqa: F811
    study = opened(**SMALL | ASKING)
    leaver, _ = replied(study), replied(study, "quokka")
    (home / "backups").mkdir()
    with closing(sqlite3.connect(home / "backups" / "before-upgrade-1.sqlite3")) as copy:
        connection.connection.backup(copy)
    assert files_with([WORD], home)
    leave(leaver, erase=False)
    assert files_with([WORD], home) == []
    assert files_with(["quokka"], home)


def test_deleting_the_study_deletes_the_replies(blocks):
    replied(opened(**SMALL | ASKING))
    run("delete", "study", "pilot", "--yes")
    assert stored() == []


def test_a_replication_asks_the_same_and_carries_no_reply(blocks):
    study = opened(**SMALL | ASKING)
    replied(study, job=WORD)
    package = package_of(study, reporter_of(study).record())
    assert parse_design(json.loads(package)["design"]).questionnaire == design(**ASKING).questionnaire
    assert WORD.encode() not in package
