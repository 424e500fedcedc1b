import json

import pytest

from marketplace.errors import Busy, Refused, Uncertain
from marketplace.standin import Fault, Response
from prolific.client import Client
from prolific.filters import build_filters
from prolific.standin.server import ProlificStandIn
from prolific.transport import token_for
from tests.prolific.setting import draft, fail, published


def test_a_throttled_call_waits_longer_each_time_and_then_gives_up(api, standin, pauses):
    fail(standin, "create_study", Fault.THROTTLE, times=6)
    with pytest.raises(Busy):
        api.create_draft(draft())
    api.create_draft(draft())
    assert (pauses, standin.places()) == ([1, 2, 4, 8, 1], [2])


def test_no_other_failure_is_retried(api, standin):
    for fault, drafts in ((Fault.ERROR_BEFORE, 0), (Fault.ERROR_AFTER, 1), (Fault.LOST_REPLY, 2)):
        fail(standin, "create_study", fault)
        with pytest.raises(Uncertain):
            api.create_draft(draft())
        assert len(standin.places()) == drafts


def test_a_call_that_could_not_connect_was_certainly_not_done():
    with ProlificStandIn() as gone:
        pass
    with pytest.raises(Busy, match="Cannot connect"):
        Client(gone.url).pay_bonus("a")


def test_a_reply_that_cannot_be_read_is_uncertain(api, standin):
    standin.respond = lambda request: Response(200, b"<html>")
    for call in (lambda: api.create_draft(draft()), lambda: api.submissions("a")):
        with pytest.raises(Uncertain, match="Cannot read"):
            call()


def test_a_stand_in_never_gets_the_real_token_nor_goes_through_a_proxy(api, standin, monkeypatch):
    monkeypatch.setenv("PROLIFIC_TOKEN", "secret")
    respond, seen = standin.respond, []
    standin.respond = lambda request: seen.append(request) or respond(request)
    proxied = []
    monkeypatch.setattr("httpx._client.get_environment_proxies", lambda: proxied.append(1) or {})
    api.workspaces()
    assert (seen[0].headers["authorization"], proxied) == ("Token rehearsal", [])


def test_the_token_comes_from_the_environment_and_is_never_echoed(monkeypatch):
    monkeypatch.setenv("PROLIFIC_TOKEN", "secret\n")
    assert token_for("https://service.invalid") == "secret"
    with pytest.raises(Busy, match="https"):
        token_for("http://service.invalid")
    monkeypatch.setenv("PROLIFIC_TOKEN", "secret\nmore")
    with pytest.raises(Busy, match="PROLIFIC_TOKEN") as caught:
        token_for("https://service.invalid")
    assert "secret" not in str(caught.value)


def test_all_pages_are_read_with_links_or_up_to_the_404_without_them(api, standin):
    study, workers = published(api, total_available_places=200), [f"w{n}" for n in range(200)]
    for worker in workers:
        standin.accept(worker)
    respond, statuses = standin.respond, []

    def without_links(request):
        reply = respond(request)
        statuses.append(reply.status)
        return reply._replace(body=json.dumps(json.loads(reply.body) | {"_links": None}).encode())

    assert [row.participant for row in api.submissions(study)] == workers
    standin.respond = without_links
    assert [row.participant for row in api.submissions(study)] == workers
    assert statuses == [200, 200, 404]
    with pytest.raises(Refused, match="Not found"):
        api.submissions("missing")


def test_filters_use_the_accounts_own_numbers_for_countries(api):
    assert build_filters(api, ["US", "GB"], 95, 50, ["w1"]) == [
        {"filter_id": "current-country-of-residence", "selected_values": ["1", "0"]},
        {"filter_id": "approval_rate", "selected_range": {"lower": 95, "upper": 100}},
        {"filter_id": "approval_numbers", "selected_range": {"lower": 50, "upper": 100_000}},
        {"filter_id": "custom_blocklist", "selected_values": ["w1"]},
    ]
    with pytest.raises(Refused, match="UK is not an ISO"):
        build_filters(api, ["UK"])
