"""The real client against the stand-in. Expected values are those that Prolific documents."""

import time
from decimal import Decimal

import pytest

from marketplace.errors import Busy, Refused, Uncertain
from marketplace.standin import Fault
from prolific.client import Client
from prolific.filters import build_filters
from prolific.standin import ProlificStandIn
from prolific.transport import token_for


@pytest.fixture
def standin(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with ProlificStandIn(bonus_delay=0) as running:
        yield running


@pytest.fixture
def client(standin):
    return Client(standin.url)


def published(client, **fields):
    usual = {
        "name": "Boxes",
        "description": "Draw boxes.",
        "external_study_url": "http://127.0.0.1:1/?PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}",
        "prolific_id_option": "url_parameters",
        "total_available_places": 2,
        "estimated_completion_time": 5,
        "reward": 100,
        "completion_codes": [
            {"code": "DONE", "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}
        ],
        "project": client.projects(client.workspaces()[0].id)[0].id,
    }
    study = client.create_draft(usual | fields)
    client.transition(study.id, "PUBLISH")
    return study.id


def submitted(standin, client):
    study = published(client)
    standin.accept("p1")
    standin.submit("p1", f"{standin.url}/submissions/complete", {"cc": "DONE"})
    return study, client.submissions(study)[0].id


@pytest.mark.parametrize("count", [0, 100, 205])
def test_every_page_of_submissions_is_read(standin, client, count):
    study = published(client, total_available_places=300)
    for number in range(count):
        standin.accept(f"p{number}")
    assert sorted(row.participant for row in client.submissions(study)) == sorted(
        f"p{n}" for n in range(count)
    )


def test_a_bonus_is_given_in_dollars_pays_nothing_until_told_and_pays_again_at_each_repeat(standin, client):
    study, submission = submitted(standin, client)
    batch = client.prepare_bonus(study, submission, 30)
    assert (batch.amount, standin.payments) == (30, [])
    client.pay_bonus(batch.id), client.pay_bonus(batch.id)
    assert [each.amount for each in standin.payments] == [Decimal("0.30")] * 2
    assert client.submission(submission).bonus_payments == [30, 30]


def test_the_documented_limits_are_enforced(standin, client):
    study, submission = submitted(standin, client)
    for forbidden in (
        lambda: client.reject(submission, "Too short."),
        lambda: client.set_places(study, 1),
        lambda: client.delete_draft(study),
        lambda: client.transition(study, "START"),
        lambda: published(client, reward=10),
    ):
        with pytest.raises(Refused):
            forbidden()


@pytest.mark.parametrize(
    ("fault", "error", "calls"),
    [(Fault.THROTTLE, Busy, 5), (Fault.LOST_REPLY, Uncertain, 1), (Fault.ERROR_AFTER, Uncertain, 1)],
)
def test_only_a_throttled_call_is_sent_again(standin, client, fault, error, calls):
    made = []
    standin.faults = lambda operation: made.append(operation) or fault
    with pytest.raises(error):
        client.pay_bonus("0" * 24)
    assert len(made) == calls


def test_filters_are_named_as_the_account_offers_them(client):
    chosen = build_filters(client, ["GB"], 95, 10, ["p1"])
    assert [each["filter_id"] for each in chosen] == [
        "current-country-of-residence",
        "approval_rate",
        "approval_numbers",
        "custom_blocklist",
    ]
    with pytest.raises(Refused, match="not an ISO 3166"):
        build_filters(client, ["UK"])


def test_the_real_token_never_goes_to_a_stand_in(monkeypatch):
    monkeypatch.setenv("PROLIFIC_TOKEN", "secret")
    assert token_for("http://127.0.0.1:8100") != "secret"
