from decimal import Decimal

import pytest
from django.utils import timezone

from evalsite.errors import InputError
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services.base import Arrival
from evalsite.recruiting.services.prolific import Prolific
from marketplace.errors import Busy, Refused, Uncertain
from marketplace.standin import Fault
from tests.crowd import opened
from tests.prolific.setting import REASON, fail, finished, published, started

TERMS = {"title": "Find it", "description": "Is 1 < 2?\n\n<b>Say</b>\nso", "reward": "3.00", "minutes": 9}


def unsaved(endpoint, **terms):
    return Prolific(
        Posting(service="prolific", endpoint=endpoint, site="http://127.0.0.1", key="k", terms=TERMS | terms)
    )


def entry_of(service, kind, **fields):
    entries = service.posting.entries
    return entries.create(key=f"{kind}:{entries.count()}", kind=kind, **fields)


def publishing(service):
    return entry_of(service, "publish", places=3, amount_cents=900, fee_cents=300)


@pytest.fixture
def service(standin, blocks):
    made = unsaved(standin.url)
    vars(made.posting).update(study_id=opened().pk, budget_cents=5000)
    made.posting.save()
    return made


@pytest.fixture
def live(service):
    service.publish(publishing(service))
    return service


@pytest.fixture
def bonus(live, standin):
    """Makes entries of 0.60 for somebody who returned the study."""
    row = live.posting.submissions.create(remote_id=started(standin, "w1"), fee_cents=100)
    standin.give_back("w1")
    return lambda fee=21: entry_of(live, "bonus", submission=row, amount_cents=60, fee_cents=fee)


def test_check_says_what_is_wrong_with_an_offer(standin):
    assert unsaved(standin.url).check() == []
    assert "recommends 12.00" in unsaved(standin.url, reward="1.20").check()[0]
    for terms, words in [
        ({"reward": "0.93", "minutes": 7}, "at least 0.94"),
        ({"currency": "GBP"}, "pays in USD, not GBP"),
        ({"currency": "EUR"}, "GBP or USD"),
        ({"countries": ["UK"]}, "country code"),
        ({"project": "other"}, "no project other"),
    ]:
        with pytest.raises(InputError, match=words):
            unsaved(standin.url, **terms).check()
    standin.account.projects["second"] = "Another"
    with pytest.raises(InputError, match=r"(?s)--project.*second  Stand-in / Another"):
        unsaved(standin.url).check()
    assert unsaved(standin.url, project="second").check() == []


def test_a_fraction_of_a_cent_in_the_fee_is_rounded_up(standin):
    assert unsaved(standin.url).quote(3) == (1, 10000)
    standin.account.cost = lambda reward, places=1: round(1.428 * reward * places)
    assert unsaved(standin.url).quote(3).fee_each == Decimal("1.29")
    assert unsaved(standin.url).bonus_fee(Decimal("0.50")) == Decimal("0.23")


def test_publishing_through_lost_replies_makes_one_study(service, standin):
    entry = publishing(service)
    for operation, done in (("create_study", False), ("transition_study", True)):
        fail(standin, operation, Fault.LOST_REPLY)
        with pytest.raises(Uncertain):
            service.publish(entry)
        assert Prolific(Posting.objects.get()).happened(entry) == done
    service.publish(entry)
    (study,) = standin.account.studies.values()
    assert study.fields["description"] == "<p>Is 1 &lt; 2?</p><p>&lt;b&gt;Say&lt;/b&gt;</p><p>so</p>"
    assert service.sync()[:3] == ([], 0, True)


def test_a_study_that_costs_more_than_its_quote_is_not_published(service, standin):
    standin.account.fee_rate = Decimal("0.428")
    entry = publishing(service)
    with pytest.raises(Refused, match=r"12\.84, not the 12\.00"):
        service.publish(entry)
    assert (standin.places(), service.happened(entry)) == ([], False)


def test_earlier_workers_are_kept_out(service, standin):
    service.posting.submissions.create(remote_id="s", worker_id="old", fee_cents=0)
    service.publish(publishing(service))
    assert standin.accept("old") is None
    assert standin.accept("new")


def test_places_are_added_once_and_a_half_done_extension_is_uncertain(live, standin):
    for _ in range(2):
        live.pause(entry_of(live, "pause"))
    entry = entry_of(live, "extend", places=2)
    fail(standin, "transition_study", Fault.THROTTLE, times=5)
    with pytest.raises(Uncertain):
        live.extend(entry)
    assert not live.happened(entry)
    live.extend(entry)
    assert (live.happened(entry), standin.places(), live.sync().listed) == (True, [5], True)
    for _ in range(2):
        live.stop(entry_of(live, "stop"))
    assert standin.accept("w1") is None


def test_the_code_hands_work_in_but_only_a_decision_settles_it(live, standin):
    handover = live.handover(Arrival("w1", "s"))
    for worker, kind, status in (("w1", "approve", "approved"), ("w2", "reject", "rejected")):
        row = live.posting.submissions.create(remote_id=started(standin, worker), fee_cents=100)
        standin.submit(worker, handover.url, handover.fields)
        entry = entry_of(live, kind, submission=row, reason=REASON)
        assert (live.sync().work[-1].status, live.happened(entry)) == ("submitted", False)
        getattr(live, kind)(entry)
        assert (live.sync().work[-1].status, live.happened(entry)) == (status, True)
    assert standin.payments == [("w1", "reward", 3, live.sync().work[0].fee)]
    with pytest.raises(InputError, match="this has 99"):
        live.check_rejection(REASON[:99])


def test_the_code_depends_on_the_secret_key_and_goes_to_prolific(settings):
    service = unsaved(Prolific.endpoints["live"])
    handover = service.handover(Arrival("w", "s"))
    assert handover[:2] == ("GET", "https://app.prolific.com/submissions/complete")
    settings.SECRET_KEY = "another"
    assert service.handover(Arrival("w", "s")).fields["cc"] != handover.fields["cc"]


def test_an_address_has_both_ids_or_is_a_preview(standin):
    service = unsaved(standin.url)
    assert service.arrival({"PROLIFIC_PID": "w", "SESSION_ID": "s"}) == Arrival("w", "s")
    assert service.arrival({}) is service.arrival({"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}) is None
    for session in ("", "../s"):
        with pytest.raises(InputError, match="again from Prolific"):
            service.arrival({"PROLIFIC_PID": "w", "SESSION_ID": session})


def test_confirming_compares_participant_study_and_status(live, api, standin, pauses):
    ours = started(standin, "w1")
    assert live.confirm(Arrival("w1", ours)) is True
    assert live.confirm(Arrival("w2", ours)) is live.confirm(Arrival("w1", "missing")) is False
    fail(standin, "get_submission", Fault.THROTTLE)
    assert (live.confirm(Arrival("w1", ours)), pauses) == (None, [])
    standin.give_back("w1")
    published(api)
    assert live.confirm(Arrival("w1", ours)) is live.confirm(Arrival("w1", finished(standin, "w1"))) is False


def test_a_bonus_may_be_repeated_only_if_the_paying_call_did_nothing(live, bonus, standin, clock):
    entry = bonus()
    for operation, fault, error, may in [
        ("prepare_bonus", Fault.LOST_REPLY, Uncertain, True),
        ("pay_bonus", Fault.THROTTLE, Busy, True),
        ("pay_bonus", Fault.ERROR_BEFORE, Uncertain, False),
        ("pay_bonus", Fault.THROTTLE, Busy, False),
    ]:
        fail(standin, operation, fault, times=5)
        with pytest.raises(error):
            live.bonus(entry)
        clock.pass_minutes(90)
        entry.refresh_from_db()
        assert (live.happened(entry), live.may_repeat(entry, timezone.now())) == (False, may)
    for _ in range(2):
        live.bonus(entry)
        clock.pass_minutes(3)
    entry.refresh_from_db()
    assert standin.payments == [("w1", "bonus", Decimal("0.60"), Decimal("0.20"))]
    assert (live.happened(entry), entry.fee_cents) == (True, 20)


@pytest.mark.parametrize(("fault", "paid"), [(Fault.ERROR_BEFORE, False), (Fault.LOST_REPLY, True)])
def test_an_earlier_bonus_that_shows_late_does_not_pass_for_this_one(
    live, bonus, standin, clock, fault, paid
):
    live.bonus(bonus())
    live.posting.entries.update(state="done")
    second = bonus()
    fail(standin, "pay_bonus", fault)
    with pytest.raises(Uncertain):
        live.bonus(second)
    assert not live.happened(second)
    clock.pass_minutes(3)
    assert live.happened(second) == paid


def test_a_batch_with_another_amount_or_a_higher_fee_is_not_paid(live, bonus, standin, clock, monkeypatch):
    with pytest.raises(Refused, match=r"0\.20 is above the 0\.19"):
        live.bonus(bonus(fee=19))
    monkeypatch.setattr("prolific.client.from_cents", str)
    with pytest.raises(Refused, match=r"60\.00, not 0\.60"):
        live.bonus(bonus())
    clock.pass_minutes(3)
    assert standin.payments == []


def test_a_process_that_was_overtaken_does_not_pay(live, bonus, standin, clock):
    stalled = bonus()
    live.posting.entries.update(attempt=1)
    with pytest.raises(Uncertain):
        live.bonus(stalled)
    clock.pass_minutes(3)
    assert standin.payments == []
