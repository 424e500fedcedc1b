from decimal import Decimal

import httpx
import pytest

from marketplace.errors import Refused
from prolific.filters import build_filters
from prolific.standin.account import WORKSPACE, Profile
from tests.prolific.setting import REASON, code, draft, finished, published, started


def test_a_draft_is_held_to_the_documented_limits(api, standin):
    for field, value in [
        ("reward", 119),
        ("reward", 300.5),
        ("maximum_allowed_time", 25),
        ("completion_codes", [code(), code()]),
        ("completion_codes", [code("AUTO", "AUTOMATICALLY_APPROVE")]),
        ("total_available_places", 0),
        ("name", None),
        ("project", "other"),
        ("filters", [{"filter_id": "approval_rate", "selected_range": {"lower": 101}}]),
    ]:
        with pytest.raises(Refused, match=field):
            api.create_draft(draft(**{field: value}))
    api.create_draft(draft(reward=120, maximum_allowed_time=26))
    assert (standin.places(), standin.accept("w1")) == ([2], None)


def test_a_study_takes_only_the_documented_transitions_and_its_places_only_rise(api, standin):
    study = api.create_draft(draft()).id
    for wrong, action, status in [
        ("PAUSE", "PUBLISH", "ACTIVE"),
        ("PUBLISH", "PAUSE", "PAUSED"),
        ("PAUSE", "START", "ACTIVE"),
        ("START", "STOP", "COMPLETED"),
    ]:
        with pytest.raises(Refused):
            api.transition(study, wrong)
        api.transition(study, action)
        assert api.study(study).status == status
    with pytest.raises(Refused, match="only be increased"):
        api.set_places(study, 1)
    with pytest.raises(Refused, match="Only a draft"):
        api.delete_draft(study)
    api.set_places(study, 3)
    assert api.study(study).status == "ACTIVE"


def test_publishing_holds_the_cost_and_needs_the_funds(api, standin):
    standin.balance = Decimal("11.99")
    study = published(api)
    assert api.balance(WORKSPACE).available_balance == 399
    for call in (lambda: published(api), lambda: api.set_places(study, 3)):
        with pytest.raises(Refused, match="insufficient"):
            call()


def test_returned_timed_out_and_rejected_people_free_their_place_unpaid(api, standin, clock):
    study = published(api, total_available_places=1)
    started(standin, "w1")
    assert standin.accept("w2") is None
    standin.give_back("w1")
    assert standin.accept("w1") is None
    started(standin, "w2")
    clock.pass_minutes(27)
    third = finished(standin, "w3")
    with pytest.raises(Refused, match="100 characters"):
        api.reject(third, REASON[:99])
    api.reject(third, REASON[:100])
    api.transition(study, "START")
    started(standin, "w4")
    assert [row.status for row in api.submissions(study)] == ["RETURNED", "TIMED-OUT", "REJECTED", "ACTIVE"]
    assert standin.payments == []


def test_work_is_paid_once_by_approval_or_after_21_days(api, standin, clock):
    published(api, total_available_places=3)
    with pytest.raises(Refused, match="not AWAITING REVIEW"):
        api.approve(started(standin, "w1"))
    first = finished(standin, "w1")
    api.approve(first)
    api.approve(first)
    finished(standin, "w2")
    finished(standin, "w3", "wrong")
    clock.pass_minutes(21 * 24 * 60 - 1)
    assert len(standin.payments) == 1
    clock.pass_minutes(1)
    assert standin.payments == [(worker, "reward", 3, 1) for worker in ("w1", "w2", "w3")]
    assert standin.balance == 9988


def test_a_bonus_is_paid_minutes_later_and_again_on_each_repeat(api, standin, clock):
    study = published(api)
    submission = finished(standin, "w1")
    with pytest.raises(Refused, match="did not take part"):
        api.prepare_bonus(study, "stranger", 30)
    batch = api.prepare_bonus(study, submission, 30)
    assert (batch.amount, batch.total_amount) == (30, 40)
    api.pay_bonus(batch.id)
    api.pay_bonus(batch.id)
    assert standin.payments == []
    clock.pass_minutes(3)
    assert api.submission(submission).bonus_payments == [30, 30]
    assert standin.balance == Decimal("9999.20")


def test_the_wire_has_prolifics_units_errors_and_page_size(api, standin):
    study = published(api, total_available_places=21)
    for n in range(21):
        standin.accept(f"w{n}")
    with httpx.Client(base_url=f"{standin.url}/api/v1/", trust_env=False) as wire:
        assert wire.get("studies/").json()["error"]["status"] == 401
        wire.headers["Authorization"] = "Token any"
        assert wire.get("studies").status_code == 404
        assert len(wire.get("submissions/", params={"study": study}).json()["results"]) == 20
        batch = wire.post("submissions/bonus-payments/", json={"study_id": study, "csv_bonuses": "w1,30"})
        assert (batch.status_code, batch.json()["amount"]) == (201, 3000)
        assert "reward" in wire.patch(f"studies/{study}/", json={"reward": 400}).json()["error"]["detail"]


def test_filters_keep_people_out(api, standin):
    published(api, total_available_places=9, filters=build_filters(api, ["DE"], 95, 50, ["old"]))
    fit = Profile("DE", 95, 50)
    standin.account.profiles = {
        "fit": fit,
        "abroad": fit._replace(country="US"),
        "poor": fit._replace(approval_rate=94),
        "new": fit._replace(approvals=49),
        "old": fit,
    }
    assert [worker for worker in standin.account.profiles if standin.accept(worker)] == ["fit"]


def test_a_participant_previews_starts_submits_and_sees_their_earnings(api, standin):
    study = published(api, name="<b>Find", description="<p>1 &lt; 2</p><script>go()</script>")
    with httpx.Client(base_url=standin.url, trust_env=False) as browser:
        assert browser.post("/participant", data={"participant": "no good"}).status_code == 400
        front = browser.post("/participant", data={"participant": "w1"}, follow_redirects=True).text
        assert "&lt;b&gt;Find" in front
        assert "<p>1 &lt; 2</p>go()" in front
        submission = browser.post("/start", data={"study": study}).headers["location"].rpartition("=")[2]
        assert "awaiting review" in browser.get("/submissions/complete?cc=DONE").text
        api.approve(submission)
        assert "Earnings: 3.00 USD" in browser.get("/").text
        browser.post("/participant", data={"participant": "w2"})
        browser.post("/start", data={"study": study})
        assert "Returned" in browser.post("/return", follow_redirects=True).text


def test_a_study_that_filled_is_paused_when_it_loses_a_submission(api, standin):
    study = published(api, total_available_places=1)
    api.reject(finished(standin, "w1"), REASON)
    assert (api.study(study).status, standin.accept("w2")) == ("PAUSED", None)


def test_more_places_make_a_stopped_study_active_again(api, standin):
    study = published(api)
    api.transition(study, "STOP")
    api.set_places(study, 3)
    assert api.study(study).status == "ACTIVE"


def test_no_transition_applies_to_a_study_that_is_processing(api, standin, clock):
    standin.account.processing = 30
    study = published(api)
    with pytest.raises(Refused, match="PROCESSING"):
        api.transition(study, "PAUSE")
    clock.pass_minutes(1)
    assert api.study(study).status == "ACTIVE"


def test_workspaces_come_twenty_at_a_time(api, standin):
    standin.account.other_workspaces = [f"other{n}" for n in range(30)]
    assert (len(api._call("GET", "workspaces")["results"]), len(api.workspaces())) == (20, 31)
