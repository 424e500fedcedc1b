"""Listeners where they meet the rest: chat servers, retries, set studies, write-ups, erasure and backups."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from analysis.messages import UserError
from evalsite.corpus.models import Expression, ExpressionScore, Reference
from evalsite.corpus.outputs import export_outputs
from evalsite.corpus.withdrawal import erase_expressions
from evalsite.jobs.models import Job, LogLine, TrainedModel
from evalsite.jobs.withdrawal import erase_words
from evalsite.withdrawals.upgrade_copies import erase_in
from generators.listeners.siglip import Siglip
from tests import crowd, samples
from tests.chat_server import completion, failure
from tests.conftest import signed_in
from tests.generators.listeners.test_listeners import ColourMatcher
from tests.installation import prepared
from tests.jobs.test_listening import TARGETS, as_the_toy_does, asked, run, score, server, side_of  # noqa: F401

pytestmark = pytest.mark.django_db(transaction=True)


def prompt_in(request):
    return request["messages"][0]["content"][1]["text"]


def reads_sides(request):
    """Answer as a model would that knows left and right, and repeats the text as it thinks."""
    lefts = {int(left): box for box, left in re.findall(r"Box (\d): \[(\d+)", prompt_in(request))}
    text = re.search('"(.*)"', prompt_in(request))[1]
    return completion(f"<think>They said {text}.</think>{lefts[(min if 'left' in text else max)(lefts)]}")


@pytest.fixture
def chat(server, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr("evalsite.jobs.speakers.chat.replies_folder", lambda: tmp_path / "replies")
    return server


@pytest.mark.parametrize(
    "words",
    [
        "generate blocks openai:seer --system=new",
        "generate blocks voa --system=new --n=2 --rerank=openai:seer",
        "score blocks sides --listener=openai:seer",
    ],
)
def test_the_console_retries_only_what_calls_a_listed_server(chat, monkeypatch, words):
    chat.answer = lambda _: failure(401)
    with pytest.raises(UserError):
        run(*words.split(), "--split=testA", f"--endpoint={chat.url}/")
    client, page = signed_in("researcher"), f"/jobs/{Job.objects.get().pk}/retry/"
    monkeypatch.setenv("REFSTUDY_CHAT_ENDPOINTS", f"{chat.url}/other")
    assert "REFSTUDY_CHAT_ENDPOINTS does not list" in client.post(page, follow=True).text
    assert Job.objects.get().state == "failed"
    monkeypatch.setenv("REFSTUDY_CHAT_ENDPOINTS", chat.url)
    client.post(page)
    assert Job.objects.get().state == "queued"


def test_a_listeners_cached_reply_keeps_none_of_the_text(chat, tmp_path):
    chat.answer = reads_sides
    found = score("sides", listener="openai:seer", more=("--endpoint", chat.url, "--format", "json"))
    assert found["systems"]["sides"]["listener"] == 1
    kept = {json.loads(path.read_text())["content"] for path in tmp_path.glob("replies/*/*.json")}
    assert kept == {"1", "2"}


def test_a_chat_listener_reranks_a_chat_speaker_once_and_the_write_up_says_so(chat):
    def answer(request):
        if "numbered boxes" in prompt_in(request):
            return reads_sides(request)
        return completion(f"the {side_of(len(chat.asked))} one")

    chat.answer = answer
    words = ["generate", "blocks", "openai:seer", "--split=testA", "--decoder=sample", "--n=2"]
    words += ["--rerank=openai:judge", f"--endpoint={chat.url}", "--concurrency=1"]
    run(*words, "--system=best")
    kept = {row["ref_id"]: row["sent"] for row in export_outputs("blocks", "best")}
    assert kept == {ref: f"the {side_of(ref)} one" for ref in range(TARGETS)}
    paid = len(chat.asked)
    run(*words, "--system=again")
    crowd.fill(crowd.opened(systems=["best", "lefty"], targets=10), as_the_toy_does)
    assert "(reranked by it)" in run("report", "pilot", "--listener=openai:judge", f"--endpoint={chat.url}")
    assert not [each for each in chat.asked[paid:] if "on the left" not in prompt_in(each)]
    written = " ".join(run("write_up", "pilot").split())
    assert "The system best kept the best 1 of 2 candidates, by the model listener openai:judge." in written
    assert "It, or a listener related to it, had reranked best." in written


@pytest.mark.parametrize("more", [(), ("--all",), ("--by", "category")])
@pytest.mark.parametrize("waves", [1, 2])
def test_a_report_in_plain_text_shows_the_listener_beside_cider(more, waves):
    crowd.fill(study := crowd.opened(systems=["sides", "lefty"], targets=6), as_the_toy_does)
    if waves > 1:
        run("study", "extend", "pilot", "--targets", 4)
        crowd.fill(study, as_the_toy_does)
    said = run("report", "pilot", "--listener", "leftmost", *more)
    assert "CIDEr's rho" in said
    assert "Same outcome" in said
    assert re.search(r"leftmost \(model listener\) .* 1\.00", said)


def test_a_sets_figure_is_the_share_of_its_texts_that_hit(tmp_path):
    texts = [(ref, text) for ref in range(TARGETS) for text in (f"the {side_of(ref)} one", "on the left")]
    crowd.add_system(tmp_path, "pairs", texts)
    study = crowd.opened(task="rate-set", systems=["pairs"], set_size=2, targets=10)
    crowd.fill(study, lambda worker: worker.judge_set(lambda text: text.endswith("one")))
    found = json.loads(run("report", "pilot", "--listener", "leftmost", "--format", "json"))
    refs = study.targets.filter(stimuli__role="judged").values_list("source__source_id", flat=True)
    lefts = sum(side_of(int(ref)) == "left" for ref in refs)
    [row] = found["splits"]["testA"]["model_scores"]
    assert (row["n"], row["value"], row["workers"]) == (10, pytest.approx(0.5 + lefts / 20), 0.5)
    assert row["agreement"] is None


def test_a_siglip_listener_scores_by_its_crops(tmp_path, monkeypatch, settings):
    """The pictures all have one layout, and still count as several."""
    monkeypatch.undo()
    settings.HOME = tmp_path / "home"
    for name in ("_look", "_embed"):
        monkeypatch.setattr(Siglip, name, getattr(ColourMatcher, name))
    source = samples.write_unc(tmp_path / "photos", 12, ("train", "train", "val", "testA"))
    run("import_dataset", "photos", source)
    run("train", "photos", "eye", "--arch=listener", "--features=siglip", "--width=16")
    words = ["score", "photos", "human", "--split=testA", "--listener=eye", "--no-meteor", "--format=json"]
    human = json.loads(run(*words))["systems"]["human"]
    assert (human["listener"], human["listener_n"]) == (1, 6)
    assert list(settings.HOME.glob("features/siglip-*"))

    def unreadable(name):
        raise OSError("lost")

    shutil.rmtree(settings.HOME / "features")
    ExpressionScore.objects.all().delete()
    monkeypatch.setattr(default_storage, "open", unreadable)
    with pytest.raises(UserError, match="cannot be read: lost"):
        run(*words)
    assert not re.search("(red|blue) (block|one)", Job.objects.latest("pk").outcome)


def test_an_erased_word_leaves_a_previews_log(tmp_path):
    run("import_dataset", "photos", samples.write_unc(tmp_path / "photos", 8, ("train", "val")))
    run("train", "photos", "voice", "--arch=lstm", "--features=geometry", "--epochs=1")
    run(
        "generate", "photos", "voice", "--split=val", "--system=s", "--preview=8", "--decoder=sample", "--n=9"
    )
    said = LogLine.objects.filter(text__regex=r"\bred\b")
    assert said.exists()
    Reference.objects.filter(text__contains="red").delete()
    assert erase_words(TrainedModel.objects.get())
    assert not said.exists()


@pytest.mark.database("sqlite")
def test_an_erased_texts_result_leaves_the_copy_before_an_upgrade(tmp_path):
    score("sides", "lefty")
    with closing(sqlite3.connect(tmp_path / "copy.sqlite3")) as copy:
        connection.connection.backup(copy)
        erase_expressions(Expression.objects.filter(system__name="sides", target__source_id="0"))
        erase_in(tmp_path / "copy.sqlite3")
        left = copy.execute("SELECT target_id, digest FROM corpus_expressionscore").fetchall()
    assert len(left) == 2 * TARGETS - 1
    assert set(left) == set(ExpressionScore.objects.values_list("target", "digest"))


def test_a_restored_site_has_its_results_and_pays_for_no_reply_again(chat, installation, tmp_path):
    chat.answer = lambda _: completion("1")
    installation.run("import_dataset", "photos", samples.write_unc(tmp_path / "photos", 2))
    asking = ("--split=testA", f"--endpoint={chat.url}")
    speaking = ("generate", "photos", "openai:seer", *asking)
    scoring = ("score", "photos", "ours", "--listener=openai:judge", "--no-meteor", "--format=json", *asking)
    installation.run(*speaking, "--system=ours")
    before, paid = installation.run(*scoring).stdout, len(chat.asked)
    installation.run("backup", tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as backup:
        assert not any(chat.keys[0].split()[1].encode() in backup.read(name) for name in backup.namelist())
    with prepared(tmp_path / "restored") as restored:
        restored.run("restore", tmp_path / "backup.zip")
        assert restored.query("select count(*), sum(value) from corpus_expressionscore") == [(4, 2)]
        assert "Made 0 calls" in restored.run(*speaking, "--system=again").stdout
        assert restored.run(*scoring).stdout == before
    assert len(chat.asked) == paid
