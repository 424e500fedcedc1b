"""The speaker `openai:MODEL`, from the command and the console to a study's review and write-up."""

import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.messages import UserError
from analysis.writeup.origins import summary_of
from evalsite.corpus.models import Dataset, System
from evalsite.corpus.outputs import export_outputs
from evalsite.crowd.design_file import file_text
from evalsite.crowd.lifecycle import open_subject
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from evalsite.reports.collect import collect
from tests import crowd
from tests.chat_server import chat_server, completion
from tests.conftest import signed_in

pytestmark = pytest.mark.django_db(transaction=True)
KEY = "sk-dummy-0123456789"
PAGE = "/models/with/openai/"


@pytest.fixture
def server(tmp_path, monkeypatch):
    crowd.import_blocks(tmp_path, 8, ("testA", "testB"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("evalsite.jobs.speakers.chat.replies_folder", lambda: tmp_path / "replies")
    with chat_server() as server:
        yield server


def generate(server, *words):
    flags = {"--endpoint": server.url, "--split": "testA", "--system": "ours", "--concurrency": "1"}
    usual = [f"{flag}={value}" for flag, value in flags.items() if flag not in words]
    call_command("generate", "blocks", "openai:seer:7b", *usual, *words, stdout=(printed := io.StringIO()))
    return printed.getvalue()


def work_off():
    runner.run(states.claim(states.waiting(needs_torch=False).get().pk, foreground=False))


def test_calls_are_forecast_and_a_preview_or_a_second_system_is_not_paid_twice(server):
    assert "makes 8 calls to seer:7b" in generate(server, "--dry-run")
    assert not Job.objects.exists()
    assert "Made 3 calls, which used 321 tokens" in generate(server, "--preview", "3")
    assert not System.objects.filter(name="ours").exists()
    assert "3 of 8 replies are cached" in generate(server, "--queue")
    work_off()
    assert "Made 0 calls" in generate(server, "--system", "again", "--seed", "2")
    assert len(server.asked) == 8
    for change in (
        ("--mark", "crop"),
        ("--prompt", "detailed"),
        ("--max-tokens", "9"),
        ("--decoder", "sample"),
    ):
        assert "makes 8 calls" in generate(server, "--system", "other", "--dry-run", *change)


def test_each_sample_is_a_request_with_its_own_seed(server):
    generate(server, "--decoder", "nucleus:q=0.5", "--n", "2")
    assert len({each["seed"] for each in server.asked}) == len(export_outputs("blocks", "ours")) == 16
    assert {(each["model"], each["temperature"], each["top_p"]) for each in server.asked} == {
        ("seer:7b", 1, 0.5)
    }


def test_failed_replies_and_mentions_are_counted_from_the_outcome_to_the_write_up(server, tmp_path):
    (tmp_path / "p.txt").write_text("Name 100% of it.\n")
    server.script = [completion(None, refusal="No."), completion(" "), completion("the bl", "length")]
    server.answer = lambda _: completion(f"in the red box {KEY}")
    assert "1 refused, 1 empty and 1 cut off" in generate(
        server, "--prompt", str(tmp_path / "p.txt"), "--split", "testA"
    )
    assert "do not see: 8." in generate(server, "--prompt", str(tmp_path / "p.txt"), "--split", "testB")
    texts = sorted(row["sent"] for row in export_outputs("blocks", "ours"))
    assert texts == [""] * 3 + ["in the red box [key]"] * 13
    assert "Replies: 16, with 1 refused" in summary_of(System.objects.get(name="ours").origin)
    stored = [*Job.objects.values(), *(path.read_text() for path in tmp_path.glob("replies/*/*.json"))]
    assert KEY not in str(stored)
    assert "p.txt" not in str(stored)

    keys = {"systems": ["ours", "alpha"], "splits": ["testB"], "batch": 4}
    (tmp_path / "s.toml").write_text(file_text(crowd.design(**keys)))
    call_command("study", "create", str(tmp_path / "s.toml"), stdout=(printed := io.StringIO()))
    assert "will not see: 4 (" in " ".join(printed.getvalue().split())
    review = signed_in("researcher").get(reverse("draft-review", args=["pilot"])).text
    assert review.count("May mention the mark: red box") == 4
    assert "Drop all" not in review
    study = open_subject("pilot")
    assert '"prompt_text": "Name 100% of it."' in json.dumps(collect(study, scored=False).record.study)
    written = call_command("write_up", study.name, stdout=io.StringIO())
    for words in ("seer:7b (revision seer-2030-01)", "red box around", "greedy", "Name 100", "1 refused"):
        assert words in written


def test_nothing_is_stored_if_no_reply_is_a_description(server):
    server.answer = lambda _: completion("I'm sorry, I cannot help.")
    with pytest.raises(UserError, match=r"nothing was stored.*8 refused"):
        generate(server)
    assert not System.objects.filter(name="ours").exists()


def test_bad_requests_make_no_job_and_repeat_no_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    for words, said in {
        ("--endpoint", ""): "There is no default",
        ("--endpoint", f"{server.url}/{KEY}"): "cannot hold a key",
        ("--endpoint", server.url.replace("//", f"//me:{KEY}@")): "cannot hold a key",
        ("--endpoint", "localhost"): "must be a web address",
        ("--decoder", "beam"): "has only greedy, sample, nucleus",
        ("--prompt", "breif"): "must be brief, detailed or a text file",
        ("--mark", "ring"): "must be box or crop",
        ("--concurrency", "0"): "whole number",
    }.items():
        with pytest.raises(UserError, match=said) as caught:
            generate(server, *words)
        assert KEY not in str(caught.value)
    assert not Job.objects.exists()


def test_the_console_calls_only_listed_servers_and_only_after_its_forecast(server, monkeypatch):
    client = signed_in("researcher")
    typed = {"model": "seer", "dataset": Dataset.objects.get().pk, "split": "testA", "system": "ours"}
    typed |= {"endpoint": server.url, "decoder": "greedy", "prompt": "setup.cfg"}
    monkeypatch.delenv("REFSTUDY_CHAT_ENDPOINTS", raising=False)
    assert all(page in client.get("/models/").text for page in (PAGE, "/models/with/hf/"))
    assert "REFSTUDY_CHAT_ENDPOINTS" in client.get(PAGE).text
    assert list(client.post(PAGE, typed).context["form"].errors) == ["endpoint"]
    monkeypatch.setenv("REFSTUDY_CHAT_ENDPOINTS", server.url)
    shown = client.post(PAGE, typed)
    assert "makes 8 calls" in shown.text
    typed["agreed"] = shown.context["agreed"]
    assert "makes 16 calls" in client.post(PAGE, typed | {"n": 2, "decoder": "sample"}).text
    assert not Job.objects.exists()
    assert client.post(PAGE, typed).status_code == 302
    work_off()
    assert {each["messages"][0]["content"][1]["text"] for each in server.asked} == {"setup.cfg"}
    assert System.objects.get(name="ours").origin["speaker"] == "openai:seer"
