import pytest

from evalsite.crowd.errors import Refusal
from evalsite.recruiting import arrivals
from evalsite.recruiting.models import Visit
from evalsite.studies import protocol
from tests.crowd import opened
from tests.recruiting.market import only_mturk, only_prolific


@only_mturk
def test_a_paid_worker_who_must_wait_is_not_turned_away(blocks, market, settings):
    settings.JOIN_LIMIT = 1
    opened()
    posting = market.publish()
    first, second = (
        arrivals.ticket_for(posting, market.accept(name).arrival) for name in ("A" * 24, "A" * 23 + "B")
    )
    arrivals.arrive(first, address="192.0.2.1")
    with pytest.raises(Refusal, match="let in shortly"):
        arrivals.arrive(second, address="192.0.2.1")
    assert Visit.objects.count() == 1
    assert arrivals.arrive(second, address="192.0.2.2")["step"]["kind"] == "locate"


@only_prolific
def test_workers_whom_the_service_vouches_for_meet_no_limit(blocks, market, settings):
    settings.JOIN_LIMIT = 1
    opened()
    posting = market.publish()
    for name in ("A1", "A2", "A3"):
        ticket = arrivals.ticket_for(posting, market.accept(name).arrival)
        assert arrivals.arrive(ticket, address="192.0.2.1")["step"]["kind"] == "locate"


@only_prolific
def test_an_idle_client_gives_way_to_a_worker_whom_the_service_vouches_for(blocks, market):
    study = opened(systems=["alpha"], targets=1, judgments=12, questions=[], batch=1)
    ticket = arrivals.ticket_for(market.publish(places=3), market.accept("A1").arrival)
    for _ in range(12):
        protocol.join(study.key, address="192.0.2.1")
    assert arrivals.arrive(ticket, address="203.0.113.5")["step"]["kind"] == "locate"
