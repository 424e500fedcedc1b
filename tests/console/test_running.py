from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evalsite.audit.models import Action
from evalsite.console.studies import worker_rows
from evalsite.corpus.models import Dataset
from evalsite.crowd.lifecycle import save_draft
from evalsite.game.models import Complaint, Phrase
from evalsite.studies.models import Assignment, Study, Trial
from evalsite.studies.progress import progress_of
from tests import players
from tests.crowd import Participant, design, import_blocks, opened

HOME = "/studies/pilot/"


def queries(client, path):
    client.get(path)  # Showing a waiting message writes to the session.
    with CaptureQueriesContext(connection) as made:
        assert client.get(path).status_code == 200
    return len(made)


def test_an_empty_install_shows_the_first_steps_to_researchers_alone(researcher, analyst):
    assert "Upload a dataset" in researcher.get("/").text
    assert "/new/" not in analyst.get("/").text.partition("<main>")[2]


def test_lists_make_as_many_queries_for_more_studies_games_and_workers(blocks, researcher):
    study = opened()
    Participant(study).finish()
    players.opened()
    before = [queries(researcher, path) for path in ("/", HOME + "workers/")]
    Participant(study).finish()
    opened(name="second")
    players.opened(name="rematch")
    save_draft(design(name="a draft"))
    assert [queries(researcher, path) for path in ("/", HOME + "workers/")] == before
    assert "/studies/a%20draft/draft/" in researcher.get("/").text
    assert researcher.get("/studies/a draft/").url == "/studies/a%20draft/draft/"


def test_time_left_follows_the_recent_pace_or_says_why_not(blocks, researcher, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    study = opened(targets=12, batch=11)
    assert "Too little work" in researcher.get(HOME).text
    Participant(study).finish()
    Trial.objects.update(finished_at=timezone.now() - timedelta(minutes=10))
    # Ten more came in the ten minutes since the first: one a minute.
    assert f"About {study.slots.count() - 11} min" in researcher.get(HOME).text
    Trial.objects.update(finished_at=timezone.now() - timedelta(minutes=31))
    assert "Too little work" in researcher.get(HOME).text


def test_a_games_time_left_follows_its_judgments(researcher, tmp_path, monkeypatch):
    import_blocks(tmp_path, 6)
    room = players.Room(players.opened(systems=["human"], judgments=2, expressions=0), monkeypatch)
    room.join().play_alone()
    room.now += timedelta(minutes=11)
    # Eleven more came in the eleven minutes since the first, and each of 12 targets needs another.
    assert "About 12 min" in researcher.get("/studies/match/").text


def test_a_study_is_paused_closed_and_only_reopened_on_purpose(blocks, researcher):
    opened()
    states = []
    for change in ("pause", "resume", "close", "resume", "nonsense", "reopen"):
        researcher.post(HOME + "state/", {"change": change})
        states.append(Study.objects.get().state)
    assert states == ["paused", "open", "closed", "closed", "closed", "open"]


def test_simulated_workers_fill_a_study_over_several_requests(blocks, researcher, monkeypatch):
    monkeypatch.setattr("evalsite.console.kinds.study.SIMULATING_SECONDS", 0)
    study = opened(targets=2, judgments=1, quorum=1)
    assert "filling.js" not in researcher.get(HOME + "?filling").text
    assert "filling.js" in researcher.post(HOME, follow=True).text
    assert study.workers.count() == 1
    assert "have made 4 of 4 judgments" in researcher.post(HOME, follow=True).text


def test_simulated_workers_never_join_people(blocks, researcher):
    Participant(opened())
    assert "People have joined" in researcher.post(HOME).text
    assert not Study.objects.get().simulated


def test_workers_are_sorted_excluded_with_a_reason_and_reinstated(blocks, researcher, analyst):
    study = opened()
    Participant(study).finish()
    Participant(study).judge()
    filled, address = progress_of(study).filled, HOME + "workers/"
    assert [row["worker"] for row in researcher.get(address + "?sort=stimuli").context["page"]] == [
        "w0002",
        "w0001",
    ]
    both = {"who": ["w0001", "w0002"], "decision": "exclude"}
    assert "needs a reason" in researcher.post(address, both).text
    for _ in range(2):
        researcher.post(address, both | {"reason": "<b>careless"})
    assert progress_of(study).filled == 0
    assert Action.objects.filter(actor="researcher", text__startswith="Excluded").count() == 2
    code, seen = Assignment.objects.earliest("id").code, analyst.get(address).text + analyst.get(HOME).text
    assert code in researcher.get(address).text
    assert "&lt;b&gt;careless" in seen
    assert code not in seen
    assert study.join_link not in seen
    researcher.post(address, both | {"decision": "reinstate"})
    assert progress_of(study).filled == filled


@pytest.mark.usefixtures("blocks")
def test_a_games_reported_expression_is_restored_and_its_dataset_stored(researcher):
    game = players.opened()
    assert "no verified expressions" in researcher.post("/studies/match/", {"dataset": "mine"}).text
    now = timezone.now()
    player = game.players.create(number=1, key="k", nickname="n", code="CODE", seen_at=now, active_at=now)
    target = game.targets.first()
    said = {"target": target, "kind": Phrase.Kind.PLAYER, "author": player, "open": False}
    rude = game.phrases.create(text="rude words", withheld=True, **said)
    Complaint.objects.create(phrase=rude, player=player)
    assert "rude words" in researcher.get("/studies/match/").text
    researcher.post("/studies/match/restore/", {"expression": rude.pk})
    assert not game.phrases.get(pk=rude.pk).withheld
    assert "Pasted" in researcher.get("/studies/match/workers/").text
    game.phrases.filter(pk=rude.pk).update(verified=True)
    reply = researcher.post("/studies/match/", {"dataset": "mine"})
    assert reply.url == f"/datasets/{Dataset.objects.get(name='mine').pk}/"


def test_many_workers_are_measured_a_page_at_a_time_with_the_same_figures(blocks, researcher, monkeypatch):
    def shown(sort):
        pages = (researcher.get(HOME + "workers/", {"sort": sort, "page": n}).context["page"] for n in (1, 2))
        return [row for page in pages for row in page]

    study = opened(targets=2)
    for _ in range(3):
        Participant(study).finish()
    Participant(study).judge()
    study.workers.filter(number=3).update(number=1001)
    study.workers.filter(number=4).update(number=10_000)
    monkeypatch.setattr(worker_rows, "ON_A_PAGE", 2)
    whole = {sort: shown(sort) for sort in ("worker", "-worker", "stimuli", "-agreement")}
    assert [row["worker"] for row in whole["worker"]] == ["w0001", "w0002", "w1001", "w10000"]
    assert any(row["agreement"] is not None for row in whole["worker"])
    monkeypatch.setattr(worker_rows, "FEW", 1)
    assert {sort: shown(sort) for sort in whole} == whole
    researcher.post(HOME + "workers/", {"who": ["w10000"], "decision": "exclude", "reason": "Careless"})
    assert [row["worker"] for row in shown("stimuli") if row["excluded"]] == ["w10000"]
