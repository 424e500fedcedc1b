"""Recruiting for a further wave."""

from decimal import Decimal

import pytest

from evalsite.crowd import lifecycle
from evalsite.crowd.errors import Refusal
from evalsite.recruiting import arrivals, budget, publishing
from evalsite.recruiting.services.base import Arrival
from evalsite.studies.models import Worker
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.market import Visitor, only_mturk


@pytest.fixture
def study(blocks):
    return opened(targets=2, judgments=1, batch=2, questions=[])


def add_human():
    return run("study", "extend", "pilot", "--systems", "human", "--against", "alpha")


def test_a_second_posting_keeps_earlier_workers_out_and_pays_new_ones(market, study):
    market.publish()
    market.accept("A1").work()
    market.sync()
    lifecycle.close_subject("pilot")
    market.sync()
    assert "Post it again with `refstudy recruit publish pilot`" in add_human()
    assert budget.places_of(market.publish()) == 2
    assert market.accept("A1") is None
    for worker in ("A2", "A3"):
        market.accept(worker).work()
    market.sync()
    assert not study.slots.filter(stimulus__target__wave=2, trial=None).exists()
    assert market.paid() == [(worker, "reward", "1.00") for worker in ("A1", "A2", "A3")]


@only_mturk
def test_an_earlier_worker_whom_the_listing_lets_through_sees_nothing_and_is_paid_once(market, study):
    market.publish()
    market.accept("A1").enter().judge()
    market.standin.give_back("A1")
    lifecycle.close_subject("pilot")
    market.sync()
    add_human()
    market.publish()
    assert market.accept("A1").work().reply["turned_away"]
    market.sync()
    assert Worker.objects.count() == 1
    assert market.paid() == [("A1", "reward", "1.00")]
    with pytest.raises(Refusal, match="only once"):
        Visitor(market, "A1", Arrival("A1", "ANOTHER")).enter()


def test_an_open_posting_says_what_its_budget_lacks_and_grows_once_it_has_that(market, study):
    cost = market.propose().cost
    market.publish(budget=cost)
    assert f"Its budget lacks {cost} " in run("study", "extend", "pilot", "--targets", 2)
    assert budget.places_of(market.sync()) == 2
    publishing.set_budget(market.posting, 2 * cost, "tester")
    assert budget.places_of(market.sync()) == 4


def test_a_plain_link_for_a_later_wave_shares_the_browsers_memory_of_the_first(study):
    def ticket():
        posting = publishing.publish(
            publishing.propose("pilot", "link", "", Decimal(9), reward=Decimal(1)), "t"
        )
        return arrivals.ticket_for(posting, Arrival("", ""))

    first = ticket()
    lifecycle.close_subject("pilot")
    add_human()
    second = ticket()
    assert second != first == second.split("~")[0]
    arrivals.arrive(second, "n" * 20)
    assert Worker.objects.get().visit.posting == study.postings.latest("pk")
