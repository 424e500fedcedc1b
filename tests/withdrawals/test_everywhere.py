"""After an erasure, no file of the home and no kind of export has the text or the crowd service's id."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import pytest
from django.db import connection

from evalsite.audit.models import Action
from evalsite.backups.upgrade_copy import keep_copy
from evalsite.corpus.models import Dataset, Expression
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job, TrainedModel
from evalsite.withdrawals import cleanup, upkeep
from generators.manifest import read_manifest
from tests import crowd, players
from tests.judgments.files import run
from tests.recruiting.market import only_prolific
from tests.searching import files_with, places_of
from tests.withdrawals.steps import WORD, in_the_home, leave, play

WORKER = "A3QUOKKA77"
BOX = [41.015625, 60, 160, 200]
SECRETS = (WORD, WORKER, str(BOX[0]))
TINY = ["--features=geometry", "--width=4", "--epochs=1", "--min-count=1"]


def visit(client):
    """The console's pages that keep something in the home, by address."""
    said = Dataset.objects.get(name="said").pk
    client.post(f"/datasets/{said}/pack/")
    runner.run(states.claim(Job.objects.latest("id").pk, foreground=False))
    pages = [f"/datasets/{said}/scores/?system=tiny", f"/datasets/download/{said}.zip"]
    pages += ["/datasets/said/analysis/", "/games/match/report/", "/studies/boxes/report/"]
    return fetched(client, pages)


def downloads(client):
    said = Dataset.objects.get(name="said").pk
    pages = [
        f"/datasets/{said}/{page}" for page in ("", "browse/", "outputs.json", "outputs.json?system=tiny")
    ]
    for name in ("boxes", "match", "replay"):
        pages += [f"/studies/{name}/{page}" for page in ("export.zip", "workers/", "write-up.md")]
    pages += [f"/studies/boxes/pay/{page}" for page in ("", "ledger/", "ledger.csv", "submissions.csv")]
    return visit(client) | fetched(client, [*pages, "/log/"])


def fetched(client, pages):
    replies = {page: client.get(page) for page in pages}
    assert {page: reply.status_code for page, reply in replies.items()} == dict.fromkeys(pages, 200)
    return {page: reply.getvalue() for page, reply in replies.items()}


def exports(folder):
    folder.mkdir()
    for name in ("boxes", "match"):
        run("export", name, "--out", folder / name, "--no-meteor")
        (folder / f"{name}.md").write_text(run("write_up", name))
    run("export_dataset", "said", "--out", folder / "dataset")
    run("analyse", "said", "--out", folder / "analysis")
    for words in ("export_outputs said human", "export_outputs said tiny", "export_outputs blocks copy"):
        (folder / words).write_text(run(*words.split()))
    for listing in ("ledger", "workers"):
        (folder / listing).write_text(run("recruit", listing, "boxes", "--format=json"))
    run("backup", folder / "backup.zip")
    return folder


@only_prolific
@pytest.mark.usefixtures("data_only")
def test_nothing_in_the_home_or_in_any_export_has_the_text_or_the_id(
    home, market, room, researcher, tmp_path, monkeypatch
):
    monkeypatch.setattr("analysis.studies.report.write_charts", lambda *_: [])
    leaver = play(room(expressions=1, targets=8))
    (tmp_path / "human.json").write_text(run("export_outputs", "said", "human"))
    run("import_outputs", "blocks", "copy", tmp_path / "human.json")
    run("train", "said", "tiny", *TINY, "--train-split=testA", "--val-split=testA")
    run("generate", "said", "tiny", "--split=testA", "--system=tiny", "--decoder=sample", "--n=9")
    assert Expression.objects.filter(system__name="tiny", text__contains=WORD).exists()
    players.opened(name="replay", dataset="said", systems=["human"], expressions=0)
    shape = {
        "systems": ["human", "tiny"],
        "targets": 8,
        "targets_per_picture": 2,
        "judgments": 1,
        "quorum": 1,
    }
    crowd.opened(name="boxes", dataset="said", **shape)
    market.publish("boxes")
    worker = market.accept(WORKER).enter().finish(lambda each: each.judge(BOX)).submit()
    market.accept("A2").work()
    market.sync()
    if connection.vendor == "sqlite":
        keep_copy()
    before = visit(researcher)
    assert all(in_the_home(secret) for secret in SECRETS if connection.vendor == "sqlite")
    assert any(places_of([WORD], content) for content in before.values())
    assert {"cache", "models", "transfers"} <= {place.split("/")[0] for place in in_the_home(WORD)}

    leave(leaver)
    leave(worker)
    assert in_the_home(*SECRETS) == []
    market.sync()
    # A third player fills the places again, so that the game has a dataset to export.
    leaver.room.join().play_alone()
    assert [
        place
        for page, content in downloads(researcher).items()
        for place in places_of(SECRETS, content, page)
    ] == []
    assert files_with(SECRETS, exports(tmp_path / "out")) + in_the_home(*SECRETS) == []
    assert market.paid() == [("A2", "reward", "1.00"), (WORKER, "reward", "1.00")]

    model, told = TrainedModel.objects.get(), "cannot unlearn them: tiny (said)."
    assert "block" in read_manifest(model.folder).words
    assert Action.objects.filter(text__endswith=told).count() == 1
    assert told in run("withdrawals")
    assert "Still to come" not in run("withdrawals")
    page = researcher.get(f"/datasets/{model.dataset_id}/").text
    assert told in page
    assert re.search(r">human</a></th>\s*<td class=\"number\">4 \(50", page)
    assert "its weights cannot unlearn them" in researcher.get(f"/models/{model.pk}/").text
    run("generate", "said", "tiny", "--split=testA", "--system=again", "--decoder=sample", "--n=9")
    assert not re.search(f"{WORD}|erased", run("export_outputs", "said", "again"))


def test_a_model_at_work_loses_its_words_when_its_job_has_ended(home, room):
    leaver = play(room(expressions=1, targets=4), rounds=4)
    model = TrainedModel.objects.create(
        dataset=Dataset.objects.get(name="said"), name="m", key="k", settings={}, train_split="testA"
    )
    model.folder.mkdir(parents=True)
    (model.folder / "model.json").write_text(f'{{"words": ["the", "{WORD}", "-lrb-"]}}')
    job = model.jobs.create(kind="train", state="running", expires_at="2999-01-01T00:00Z")
    leave(leaver)
    assert in_the_home(WORD) == ["models/k/model.json"]
    assert "Still to come: erasing words from the model m (said)" in run("withdrawals")
    Job.objects.filter(pk=job.pk).update(state="done")
    upkeep.catch_up()
    assert re.findall(r'"(\S+?)"', (model.folder / "model.json").read_text()) == [
        "words",
        "the",
        "[erased]",
        "-lrb-",
    ]


def test_a_long_read_and_other_workers_delay_only_the_last_traces(home, blocks, monkeypatch):
    """On PostgreSQL nothing waits, as its files are not ours to clear."""
    monkeypatch.setattr(cleanup, "SMALL", 0)
    study, is_sqlite = crowd.opened(), connection.vendor == "sqlite"
    leaver, other = crowd.Participant(study), crowd.Participant(study)
    leaver.judge(BOX)
    with closing(sqlite3.connect(connection.settings_dict["NAME"] if is_sqlite else "")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
        leave(leaver)
        other.judge()
        assert len(cleanup.unfinished()) == 2 * is_sqlite
    upkeep.catch_up()
    assert (len(cleanup.unfinished()), in_the_home(str(BOX[0]))) == (is_sqlite, [])
    other.finish()
    study.workers.get(withdrew=False).assignments.update(finished_at="2020-01-01T00:00Z")
    study.workers.get(withdrew=True).assignments.update(finished_at="2020-01-01T00:00Z")
    upkeep.catch_up()
    assert cleanup.unfinished() == []


def test_one_request_that_arrives_twice_at_once_is_one_withdrawal(home, blocks, monkeypatch):
    """Without the lock that queues one process's writers, as when two processes get it."""
    monkeypatch.setattr("evalsite.storage.database._writer", nullcontext())
    worker = crowd.Participant(crowd.opened())

    def send(_):
        with closing(connection):
            return leave(worker)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(send, range(4))) == [{"withdrawn": True, "erased": True}] * 4
    assert Action.objects.count() == 1
