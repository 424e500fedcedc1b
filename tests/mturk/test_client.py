import socket
from decimal import Decimal

import pytest

from marketplace.errors import Busy, Uncertain
from marketplace.standin import Fault, Response
from mturk import client, fees
from mturk.client import Client
from tests.mturk.steps import do_work, fail_once, make_hit, refusal


def test_throttling_is_waited_out_with_longer_naps_and_then_reported(api, standin, naps):
    fail_once(standin, "GetAccountBalance", Fault.THROTTLE)
    assert api.call("GetAccountBalance")["AvailableBalance"] == "10000.00"
    naps.clear()
    standin.faults = lambda operation: Fault.THROTTLE
    with pytest.raises(Busy):
        api.call("GetAccountBalance")
    assert len(naps) == 4
    assert naps == sorted(naps)


@pytest.mark.parametrize(
    ("fault", "paid"), [(Fault.ERROR_BEFORE, 0), (Fault.ERROR_AFTER, 1), (Fault.LOST_REPLY, 1)]
)
def test_a_call_that_may_have_worked_is_not_sent_again(api, standin, fault, paid):
    make_hit(api)
    work = do_work(standin, "A1")
    fail_once(standin, "SendBonus", fault)
    with pytest.raises(Uncertain):
        api.call("SendBonus", WorkerId="A1", AssignmentId=work, BonusAmount="1", Reason="Thanks")
    assert len(standin.payments) == paid


def test_no_connection_means_that_nothing_was_done():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(Busy):
            Client(f"http://127.0.0.1:{unheard.getsockname()[1]}").call("GetAccountBalance")


@pytest.mark.parametrize("status", [200, 302, 502])
def test_a_web_page_is_not_taken_for_an_approval(api, standin, monkeypatch, status):
    page = Response(status, b"<p>Closed</p>", {"Content-Type": "text/html"})
    monkeypatch.setattr(standin, "respond", lambda request: page)
    with pytest.raises(Uncertain):
        api.call("ApproveAssignment", AssignmentId="3X")


def test_paging_reads_every_row_once(api, standin):
    hit = make_hit(api, 101)
    done = [do_work(standin, f"A{number}") for number in range(101)]
    assert [
        row["AssignmentId"] for row in api.each("ListAssignmentsForHIT", "Assignments", HITId=hit)
    ] == done
    assert len(api.call("ListAssignmentsForHIT", HITId=hit)["Assignments"]) == 10


def test_a_stand_in_gets_no_real_key_and_no_profile_or_proxy_is_used(standin, monkeypatch, tmp_path):
    (tmp_path / "broken").write_text("[not ini")
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        settings = {
            "AWS_ACCESS_KEY_ID": "REALKEY",
            "AWS_SECRET_ACCESS_KEY": "real-secret",
            "AWS_SESSION_TOKEN": "real-token",
            "AWS_PROFILE": "missing",
            "AWS_CONFIG_FILE": str(tmp_path / "broken"),
            "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "broken"),
            "http_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}",
            "no_proxy": "",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        client._session.cache_clear()
        client._boto_client.cache_clear()
        seen, respond = [], standin.respond
        monkeypatch.setattr(standin, "respond", lambda request: seen.append(request) or respond(request))
        Client(standin.url).call("GetAccountBalance")
    assert "STANDINKEY" in seen[0].headers["authorization"]
    assert "real" not in str(seen).lower()


def test_an_error_that_quotes_the_key_is_shown_without_it(api, standin, monkeypatch):
    reply = Response(400, b'{"__type": "InvalidSignatureException", "message": "Bad key STANDINKEY"}')
    monkeypatch.setattr(standin, "respond", lambda request: reply)
    assert str(refusal(api.call, "GetAccountBalance")).endswith("Bad key [hidden]")


@pytest.mark.parametrize(
    ("reward", "places", "fee"),
    [
        ("1.50", 9, "0.30"),
        ("1.50", 10, "0.60"),
        ("0.01", 1, "0.01"),
        ("0.13", 1, "0.03"),
    ],
)
def test_fees_follow_the_price_list(reward, places, fee):
    assert fees.reward_fee(Decimal(reward), places) == Decimal(fee)
