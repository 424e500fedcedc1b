"""Ids in an address prove nothing."""

import json
from decimal import Decimal

import pytest
from django.core.management import call_command

from evalsite.crowd.errors import Refusal
from evalsite.errors import InputError
from evalsite.game.models import Player
from evalsite.recruiting import arrivals, budget, publishing, syncing
from evalsite.recruiting.models import Posting, Submission, Visit
from evalsite.recruiting.services.base import Arrival
from evalsite.recruiting.withdrawal import withdraw
from evalsite.reports.collect import collect
from evalsite.studies.models import Answer
from evalsite.studies.progress import progress_of
from tests import players
from tests.crowd import Participant, opened
from tests.recruiting.market import Visitor, only_mturk, only_prolific


@pytest.fixture
def study(blocks):
    return opened(targets=2, judgments=2, batch=2, questions=[])


def counted(study):
    return len(collect(study).record.judgments)


@only_mturk
def test_work_counts_once_the_service_confirms_it_and_forged_work_never_does(market, study):
    market.publish()
    Visitor(market, "A1", Arrival("A1", "MADEUP")).enter().finish()
    market.accept("A1").work()
    assert (progress_of(study).unconfirmed, progress_of(study).filled, counted(study)) == (4, 0, 0)
    market.sync()
    market.wait(hours=1)
    market.sync()
    assert (progress_of(study).filled, counted(study)) == (2, 2)
    assert market.paid() == [("A1", "reward", "1.00")]
    with pytest.raises(Refusal, match="only once"):
        Visitor(market, "A1", Arrival("A1", "ANOTHER")).enter()


@only_mturk
def test_it_takes_both_ids_to_resume_and_an_assignment_id_passes_on_clean(market, study):
    market.publish(places=1)
    first = market.accept("A1").enter()
    first.judge()
    assert Visitor(market, "A1", first.arrival).enter().step == first.step
    assert Visitor(market, "A1", Arrival("A1", "GUESS")).enter().token != first.token
    first.finish()
    market.standin.give_back("A1")
    second = market.accept("A2")
    assert second.arrival.assignment == first.arrival.assignment
    assert second.enter().step["progress"]["position"] == 1
    second.finish().submit()
    market.sync()
    assert market.paid() == [("A2", "reward", "1.00")]


@only_prolific
def test_prolific_is_asked_at_the_door_and_a_returned_submission_stops_counting(market, study):
    market.publish()
    visitor = market.accept("A1")
    with pytest.raises(Refusal, match="does not show you"):
        Visitor(market, "A2", Arrival("A2", visitor.arrival.assignment)).enter()
    visitor.enter().judge()
    assert counted(study) == 1
    market.standin.give_back("A1")
    market.sync()
    assert (counted(study), progress_of(study).free) == (0, 8)


@pytest.mark.parametrize("erase", [False, True])
def test_withdrawing_erases_the_identity_and_finished_work_is_still_paid(market, study, erase):
    market.publish()
    visitor = market.accept("A1").enter().finish()
    withdraw(visitor.token, erase)
    visitor.submit()
    market.sync()
    assert market.paid() == [("A1", "reward", "1.00")]
    assert list(Visit.objects.values_list("person", "participant")) == [("", None)]
    assert Submission.objects.get().worker_id == ""
    assert Answer.objects.count() == counted(study) == (0 if erase else 2)
    assert visitor.enter().token is None


@only_mturk
def test_a_rehearsal_and_real_workers_never_mix(market, study):
    market.publish()
    market.accept("A1").enter()
    with pytest.raises(InputError, match="never mix"):
        publishing.propose("pilot", "link", "", Decimal(9), reward=Decimal(1))


@only_mturk
def test_a_game_gets_a_place_back_for_a_player_who_is_excluded(market):
    game = players.opened(rounds=1)
    market.publish("match", places=1)
    visitor = market.accept("A1").enter()
    Player.objects.update(finished_at=game.opened_at)
    visitor.submit()
    market.sync()
    assert (Player.objects.get().unconfirmed, market.standin.places()) == (False, [1])
    call_command("game", "exclude", "match", "w0001", "--reason", "spam")
    market.sync()
    assert market.standin.places() == [2]


def test_a_game_is_published_for_the_players_it_needs_and_unlisted_when_paused(market):
    # Six targets are each described and heard once, by players who do two rounds.
    players.opened(targets=6, expressions=1, rounds=2)
    market.publish("match")
    assert market.standin.places() == [6]
    invited = market.accept("A1")
    call_command("game", "pause", "match")
    assert market.accept("A2") is None
    assert invited.enter().token


def test_a_plain_link_lets_in_as_many_as_are_paid_for_and_lists_what_is_owed(study, monkeypatch, capsys):
    words = [
        "recruit",
        "publish",
        "pilot",
        "--service",
        "link",
        "--reward",
        "1.5",
        "--budget",
        "3",
        "--places",
        "2",
    ]
    monkeypatch.setattr("sys.stdin.readline", lambda: "no\n", raising=False)
    with pytest.raises(InputError, match="Not confirmed"):
        call_command(*words)
    assert "3.00 USD" in capsys.readouterr().out
    assert call_command(*words, "--yes").endswith(Posting.objects.get().task_url)

    ticket = arrivals.ticket_for(Posting.objects.get(), Arrival("", ""))
    worker = Participant.__new__(Participant)
    worker.token, worker.step = arrivals.arrive(ticket, "a" * 16).values()
    assert (
        arrivals.arrive(ticket, "a" * 16)["token"]
        == worker.token
        != arrivals.arrive(ticket, "b" * 16)["token"]
    )
    with pytest.raises(Refusal, match="places are taken"):
        arrivals.arrive(ticket, "c" * 16)
    code = worker.finish().step["code"]
    syncing.sync_all()
    rows = json.loads(call_command("recruit", "ledger", "pilot", "--format", "json"))
    assert [(row["submission"], row["amount"]) for row in rows if row["amount"]] == [(code, "1.50")]
    assert f"approve,owed,{code},,1.50,0.00" in call_command("recruit", "ledger", "pilot", "--format", "csv")


@only_mturk
def test_a_slow_worker_on_a_plain_link_does_not_take_it_over_the_budget(market, study):
    posting = publishing.publish(
        publishing.propose("pilot", "link", "", Decimal(1), 1, reward=Decimal(1)), "tester"
    )
    workers = [Participant.__new__(Participant) for _ in "ab"]
    for worker, nonce in zip(workers, "ab", strict=True):
        worker.token, worker.step = arrivals.arrive(
            arrivals.ticket_for(posting, Arrival("", "")), nonce * 16
        ).values()
        market.wait(minutes=31)
    for worker in workers:
        worker.finish()
    assert "Finished but unpaid" in market.sync().problem
    assert budget.spending_of(posting).paid == 1
