"""Paying for a study with looks: places part by part, and a stop."""

from decimal import Decimal

import pytest

from evalsite.crowd.errors import Refusal
from evalsite.errors import InputError
from evalsite.recruiting import arrivals, budget, publishing, status_text, syncing, unlisting
from evalsite.recruiting.services.base import Arrival
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.market import only_prolific
from tests.sequential import SEQUENTIAL, alpha_pulls_ahead, alpha_wins, import_many, work_directly


@pytest.fixture
def blocks(db, tmp_path):
    import_many(tmp_path)


def work(market, names, act=alpha_wins):
    for name in names:
        market.accept(f"A{name}").enter().finish(act).submit()


def test_the_quote_covers_every_part_and_places_follow_the_looks(market):
    study = opened(**SEQUENTIAL)
    proposal = market.propose(budget="8")
    assert (proposal.places, proposal.at_first) == (12, 4)
    assert "Places on offer at first: 4." in status_text.price(proposal)
    with pytest.raises(InputError, match="the budget has 8"):
        publishing.require_affordable(proposal)
    market.publish(places=6)
    work(market, "ABCD", lambda each: each.judge("target" if alpha_pulls_ahead(each.stimulus) else None))
    assert market.accept("AE") is None
    assert budget.places_of(market.sync()) == 6
    assert study.looks.get().outcome == "continue"
    assert market.accept("AE").enter().stimulus.target.part == 2


def test_a_stop_unlists_it_and_whoever_held_a_place_works_and_is_paid_once(market, monkeypatch):
    study = opened(**SEQUENTIAL)
    publishing.extend(publishing.propose_more(market.publish(), 2), "tester")
    market.sync()
    late = market.accept("ALATE")
    # The process dies between storing the decision and taking the listing down.
    monkeypatch.setattr(unlisting, "on_state_changed", lambda **_: None)
    work(market, "ABCD")
    assert market.sync().stopped
    assert market.accept("AE") is None
    assert late.enter().step["progress"]["total"] == 8
    late.finish(alpha_wins).submit()
    market.sync()
    assert [worker for worker, _, _ in market.paid()] == ["AA", "AB", "AC", "AD", "ALATE"]
    assert (budget.places_of(market.posting), study.looks.get().outcome) == (6, "difference")
    with pytest.raises(InputError, match="stopped by one of its looks"):
        market.propose()


@only_prolific
def test_whoever_takes_a_returned_place_completes_that_part(market):
    study = opened(**SEQUENTIAL)
    market.publish()
    market.accept("Gone").enter().judge()
    work(market, "ABC")
    market.standin.give_back("Gone")
    assert not study.looks.exists()
    work(market, "D")
    assert market.posting.stopped
    assert (study.looks.get().judgments, study.slots.exclude(trial=None).count()) == (32, 32)


def test_a_plain_link_turns_nobody_away_between_parts_and_closes_at_a_stop(blocks):
    study = opened(**SEQUENTIAL)
    proposal = publishing.propose("pilot", "link", "", Decimal(20), reward=Decimal(1))
    syncing.sync(posting := publishing.publish(proposal, "tester"))
    ticket = arrivals.ticket_for(posting, Arrival("", ""))
    for reply in [arrivals.arrive(ticket, f"{n:016}") for n in range(5)]:
        work_directly(study, (reply["token"], reply["step"]))
    with pytest.raises(Refusal):
        arrivals.arrive(ticket, "x" * 16)
    syncing.sync(posting)
    assert (study.looks.get().outcome, posting.entries.filter(owed=True).count()) == ("difference", 5)


def test_a_stopped_study_is_extended_and_posted_again_and_everyone_is_paid_once(market):
    study = opened(**SEQUENTIAL)
    publishing.extend(publishing.propose_more(first := market.publish(), 1), "tester")
    market.sync()
    busy = market.accept("ABUSY")
    work(market, "ABCD")
    market.sync()
    busy.enter()
    run("study", "extend", "pilot", "--targets", 8)
    busy.finish().submit()
    assert budget.places_of(market.publish()) == 2
    work(market, "EF")
    assert market.accept("AG") is None
    syncing.sync_all()
    assert [worker for worker, _, _ in market.paid()] == ["AA", "AB", "ABUSY", "AC", "AD", "AE", "AF"]
    assert budget.places_of(first) == 5
    assert study.slots.filter(stimulus__target__wave=2, trial__finished_at__isnull=False).count() == 16
