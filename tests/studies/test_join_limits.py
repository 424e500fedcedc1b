import json
from collections import Counter
from decimal import Decimal
from unittest import mock

import pytest
from django.db import OperationalError
from django.test import Client

from evalsite.crowd import lifecycle, throttle
from evalsite.crowd.throttle import network_of
from evalsite.recruiting import arrivals, publishing
from evalsite.recruiting.models import Visit
from evalsite.recruiting.services.base import Arrival
from evalsite.studies.models import Answer, Assignment, Worker
from evalsite.studies.progress import progress_of
from tests import players
from tests.crowd import Participant, opened

pytestmark = pytest.mark.usefixtures("blocks")

HOARDER, SCHOOL, HOME = "192.0.2.1", "198.51.100.1", "203.0.113.1"


@pytest.fixture(autouse=True)
def limit(settings):
    settings.JOIN_LIMIT = 8
    yield
    throttle._arrivals.clear()


def study_for(places):
    return opened(systems=["alpha"], targets=1, judgments=places, questions=[], batch=1)


def two_steps_for(places):
    return opened(systems=["alpha"], targets=1, judgments=places)


def knock(key, address, route="join", **more):
    body = json.dumps({"key": key, "consent": True} | more)
    return Client(REMOTE_ADDR=address).post(f"/api/{route}/", body, "application/json")


def statuses(key, address, times, route="join"):
    return Counter(knock(key, address, route).status_code for _ in range(times))


def admitted(reply):
    worker = Participant.__new__(Participant)
    worker.token, worker.step = reply.json()["token"], reply.json()["step"]
    return worker


def test_a_client_that_only_joins_is_told_to_wait_and_others_get_in():
    study = study_for(20)
    assert statuses(study.key, HOARDER, 25) == {200: 8, 429: 17}
    refused = knock(study.key, HOARDER)
    assert (refused.json()["error"], refused["Retry-After"]) == ("busy", "3")
    assert (Worker.objects.count(), progress_of(study).free) == (8, 12)
    assert knock(study.key, HOME).status_code == 200


def test_a_class_larger_than_the_limit_gets_in_as_the_first_answer():
    study = two_steps_for(20)
    first = [admitted(knock(study.key, SCHOOL)) for _ in range(8)]
    assert knock(study.key, SCHOOL).status_code == 429
    for pupil in first:
        pupil.send({"box": None})
    assert statuses(study.key, SCHOOL, 9) == {200: 8, 429: 1}


def test_one_answer_does_not_buy_an_assignment_for_good(wait):
    study = two_steps_for(20)
    for _ in range(8):
        admitted(knock(study.key, HOARDER)).send({"box": None})
    wait(3)
    assert knock(study.key, HOARDER).status_code == 429


def test_even_an_address_that_answers_holds_only_ten_times_the_limit(settings):
    settings.JOIN_LIMIT = 1
    study = two_steps_for(20)
    for _ in range(10):
        admitted(knock(study.key, HOARDER)).send({"box": None})
    assert knock(study.key, HOARDER).status_code == 429


def test_joining_again_with_the_same_nonce_is_never_refused():
    study, nonce = study_for(20), "n" * 16
    token = knock(study.key, SCHOOL, nonce=nonce).json()["token"]
    assert statuses(study.key, SCHOOL, 8)[429] == 1
    assert knock(study.key, SCHOOL, nonce=nonce).json()["token"] == token


def test_a_study_smaller_than_the_limit_is_taken_back_from_a_hoarder(wait):
    study = study_for(7)
    hoard = [admitted(knock(study.key, HOARDER)) for _ in range(7)]
    wait(3)
    for number in range(5):
        newcomer = knock(study.key, f"203.0.113.{number}")
        assert knock(study.key, HOARDER).json()["error"] == "full"
        for each in hoard:
            Client(REMOTE_ADDR=HOARDER).get("/api/step/", headers={"Authorization": f"Bearer {each.token}"})
        admitted(newcomer).finish()
    assert (progress_of(study).filled, progress_of(study).leased) == (5, 2)


def test_a_few_who_are_still_reading_keep_their_places():
    study = study_for(6)
    assert statuses(study.key, SCHOOL, 6) == {200: 6}
    assert knock(study.key, HOME).json()["error"] == "full"


def test_many_fresh_assignments_give_way_at_once_but_not_all_to_one_address(settings):
    settings.JOIN_LIMIT = 60
    study = two_steps_for(16)
    assert statuses(study.key, HOARDER, 17) == {200: 16, 409: 1}
    for _ in range(4):  # 16 to 0, 15 to 1, 14 to 2, 13 to 3
        admitted(knock(study.key, HOME)).send({"box": None})
    assert knock(study.key, HOME).json()["error"] == "full"


def test_a_late_answer_that_takes_the_freed_slot_does_not_keep_the_newcomer_out(wait):
    study = study_for(5)
    late = admitted(knock(study.key, SCHOOL))
    wait(31)
    assert statuses(study.key, HOARDER, 5) == {200: 5}
    late.finish()
    wait(3)
    admitted(knock(study.key, HOME)).finish()
    assert (progress_of(study).filled, progress_of(study).leased) == (2, 3)


def test_taking_up_a_lapsed_lease_counts_as_joining_but_an_answer_is_always_taken(wait):
    study = study_for(20)
    first = admitted(knock(study.key, "127.0.0.1"))
    wait(31)
    assert statuses(study.key, "127.0.0.1", 8) == {200: 8}
    assert Client().get("/api/step/", headers={"Authorization": f"Bearer {first.token}"}).status_code == 429
    assert first.send({"box": None}).status_code == 200


def test_a_class_at_work_keeps_its_places():
    study = two_steps_for(5)
    for _ in range(5):
        admitted(knock(study.key, SCHOOL)).send({"box": None})
    assert knock(study.key, HOME).json()["error"] == "full"


def test_someone_who_gave_way_still_has_their_answer_kept_and_gets_a_code(wait):
    study = study_for(3)
    pupils = [admitted(knock(study.key, SCHOOL)) for _ in range(3)]
    wait(3)
    admitted(knock(study.key, HOME)).finish()
    assert all(pupil.finish().step["code"] for pupil in pupils)
    assert (Answer.objects.count(), progress_of(study).filled) == (4, 3)


def test_an_ipv6_subscriber_is_one_address_and_a_mapped_one_is_its_ipv4():
    marks = [network_of(each, "k") for each in ("2001:db8::1", "2001:db8::ff:2", "2001:db8:0:1::1")]
    assert marks[0] == marks[1] != marks[2]
    assert network_of(f"::ffff:{HOME}", "k") == network_of(HOME, "k") != network_of(HOME, "j")


def test_the_mark_of_an_address_goes_when_the_lease_ends():
    study = study_for(5)
    done, _ = (admitted(knock(study.key, HOME)) for _ in range(2))
    done.finish()
    assert Assignment.objects.exclude(network="").count() == 1
    lifecycle.close_subject("pilot")
    assert not Assignment.objects.exclude(network="").exists()


def test_the_limit_can_be_turned_off(settings):
    settings.JOIN_LIMIT = 0
    assert statuses(study_for(12).key, HOARDER, 13) == {200: 12, 409: 1}


def test_one_address_leaves_half_of_a_paid_links_places():
    study_for(10)
    posting = publishing.publish(
        publishing.propose("pilot", "link", "", Decimal(10), 10, reward=Decimal(1)), "tester"
    )
    ticket = arrivals.ticket_for(posting, Arrival("", ""))
    assert statuses(ticket, HOARDER, 8, "recruit/join") == {200: 5, 429: 3}
    assert Visit.objects.count() == 5
    assert knock(ticket, HOME, "recruit/join").status_code == 200


def test_players_from_one_address_are_limited_too(settings):
    settings.JOIN_LIMIT = 1
    game = players.opened()
    assert statuses(game.key, HOARDER, 12, "game/join") == {200: 10, 429: 2}
    assert knock(game.key, HOME, "game/join").status_code == 200


def test_tries_while_the_database_is_away_do_not_keep_players_out_afterwards(settings):
    settings.JOIN_LIMIT = 1
    game = players.opened()
    with mock.patch("evalsite.game.play.join", side_effect=OperationalError("connection refused")):
        assert statuses(game.key, SCHOOL, 12, "game/join") == {503: 12}
    assert statuses(game.key, SCHOOL, 12, "game/join") == {200: 10, 429: 2}


def test_a_database_that_is_away_asks_the_worker_to_send_again(monkeypatch):
    worker = admitted(knock(study_for(2).key, HOME))

    def fail(*_, **__):
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr("evalsite.storage.rows.change", fail)
        reply = worker.send({"box": None})
    assert (reply.status_code, reply.json()["error"], Answer.objects.count()) == (503, "unavailable", 0)
    assert worker.finish().step["code"]
    assert Answer.objects.count() == 1
