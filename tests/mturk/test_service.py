from decimal import Decimal

import pytest
from django.utils import timezone

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services.base import Arrival
from evalsite.recruiting.services.mturk import MTurk
from evalsite.studies.models import Study
from marketplace.errors import Busy, Uncertain
from marketplace.standin import Fault
from mturk.standin.records import Profile
from tests.mturk.steps import do_work, fail_once, query_of, refusal

OFFER = {"title": "Pick", "description": "Pick it", "reward": "1.50", "minutes": 5}


def draft(endpoint, site="https://site.test", **terms):
    return Posting(
        service="mturk", endpoint=endpoint, site=site, key="k", terms=OFFER | terms, budget_cents=1
    )


@pytest.fixture
def service(db, standin):
    posting = draft(standin.url, "http://localhost:8000", countries=["US"], min_approved=50)
    posting.study = Study.objects.create(name="s", dataset=Dataset.objects.create(name="d"), design={})
    posting.save()
    return MTurk(posting)


def entry(service, kind, **fields):
    key, now = str(Entry.objects.count()), timezone.now()
    return service.posting.entries.create(key=key, kind=kind, first_sent_at=now, sent_at=now, **fields)


def do(service, kind, **fields):
    made = entry(service, kind, **fields)
    getattr(service, kind)(made)
    return made


def submission(service, standin, worker):
    """With no worker id, as after a withdrawal."""
    work = do_work(standin, worker)
    return service.posting.submissions.create(remote_id=work, status="submitted", fee_cents=30)


def test_growing_past_ten_makes_a_further_hit_with_its_own_fee(service, standin):
    do(service, "publish", places=8)
    do_work(standin, "A1")
    assert [service.quote(n).fee_each for n in (1, 2, 10)] == [Decimal(f) for f in ("0.30", "0.30", "0.60")]
    do(service, "extend", places=1)
    do(service, "extend", places=10)
    assert service.quote(1) == (Decimal("0.60"), Decimal("10000.00"))
    do(service, "extend", places=1)
    assert standin.places() == [9, 11]
    assert len(standin.market.types) == 1
    assert standin.accept("A1") is None
    for number in range(2, 11):
        do_work(standin, f"A{number}")
    standin.accept("A11")
    work, in_progress, listed, *_ = service.sync()
    assert [str(row.fee) for row in work] == ["0.30"] * 9 + ["0.60"]
    assert (in_progress, listed) == (1, True)
    assert standin.accept("A2") is None


def test_a_refused_extension_that_is_planned_anew_is_judged_anew(service, standin):
    do(service, "publish", places=5)
    made, standin.balance = entry(service, "extend", places=4), Decimal(0)
    assert refusal(service.extend, made).code == "InsufficientFunds"
    made.places, standin.balance = 5, Decimal(100)
    service.extend(made)
    assert standin.places() == [5, 5]


def test_earlier_and_unqualified_workers_are_kept_out_without_an_email(service, standin):
    service.posting.submissions.create(remote_id="3OLD", worker_id="AOLD", status="approved", fee_cents=0)
    standin.market.profiles.update(AFAR=Profile("FR"), ANEW=Profile(approved=49))
    do(service, "publish", places=5)
    assert [standin.accept(worker) for worker in ("AOLD", "AFAR", "ANEW")] == [None] * 3
    assert standin.accept("A1")
    assert standin.market.emailed == []


def test_a_posting_can_be_paused_and_resumed_again_and_again(service, standin, clock):
    do(service, "publish", places=3)
    for _ in range(2):
        for kind in ("pause", "pause", "resume", "resume"):
            assert service.happened(do(service, kind))
            assert service.sync().listed == (kind == "resume")
    clock.advance(days=8)
    assert not service.sync().listed
    do(service, "extend", places=1)
    assert standin.accept("A1")
    do(service, "stop")
    assert standin.accept("A2") is None


@pytest.mark.parametrize("days", [0, 2])
@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.ERROR_BEFORE])
def test_a_write_with_no_answer_ends_up_done_once(service, standin, clock, fault, days):
    standin.market.lag = 60

    def recover(operation, kind, **fields):
        made = entry(service, kind, **fields)
        fail_once(standin, operation, fault)
        with pytest.raises(Uncertain):
            getattr(service, kind)(made)
        clock.advance(days=days)
        made = Entry.objects.get(pk=made.pk)
        if not service.happened(made):
            assert service.may_repeat(made, timezone.now())
            getattr(service, kind)(made)
        clock.advance(61)
        assert service.happened(made)

    recover("CreateHITWithHITType", "publish", places=5)
    recover("CreateAdditionalAssignmentsForHIT", "extend", places=4)
    recover("CreateHITWithHITType", "extend", places=2)
    work = submission(service, standin, "A1")
    clock.advance(61)
    recover("ApproveAssignment", "approve", submission=work)
    for _ in range(2):
        recover("SendBonus", "bonus", submission=work, amount_cents=50, reason="Thanks")
    assert standin.places() == [9, 2]
    assert len(service.posting.remote["hits"]) == 2
    assert [(p.worker, p.kind) for p in standin.payments] == [("A1", "reward"), *[("A1", "bonus")] * 2]
    assert standin.balance == Decimal("9997.00")


def test_a_fresh_attempt_with_an_expired_token_is_not_repeated_until_it_would_show(service, clock):
    made = entry(service, "bonus", detail={"reference": "r"})
    clock.advance(days=1)
    made.sent_at = timezone.now()
    assert not service.may_repeat(made, timezone.now())
    clock.advance(minutes=31)
    assert service.may_repeat(made, timezone.now())


def test_lag_is_waited_for_and_never_taken_for_a_refusal(service, standin, clock):
    standin.market.lag = 60
    made = entry(service, "publish", places=1)
    fail_once(standin, "CreateQualificationType", Fault.LOST_REPLY)
    for error in (Uncertain, Busy):
        with pytest.raises(error):
            service.publish(made)
    clock.advance(60)
    service.publish(made)
    with pytest.raises(Busy):
        service.sync()
    clock.advance(60)
    with pytest.raises(Busy):
        do(service, "approve", submission=submission(service, standin, "A1"))
    assert len(standin.market.kinds) == 1


def test_a_rejection_can_be_reversed_and_an_approval_cannot(service, standin):
    do(service, "publish", places=1)
    work = submission(service, standin, "A1")
    assert service.happened(do(service, "reject", submission=work, reason="Empty"))
    work.status = Submission.Status.REJECTED
    do(service, "approve", submission=work)
    do(service, "approve", submission=work)
    assert "approved this work already" in str(refusal(do, service, "reject", submission=work, reason="No"))
    assert len(standin.payments) == 1
    for reason in (" ", "x" * 1025, "\x1b"):
        with pytest.raises(InputError):
            service.check_rejection(reason)


def test_an_address_counts_only_with_our_hit_and_a_known_way_back(service, standin):
    do(service, "publish", places=1)
    query = query_of(standin.accept("A1"))
    assert service.arrival({"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}) is None
    amazon = service.arrival(query | {"turkSubmitTo": "https://www.mturk.com/"})
    assert service.handover(amazon).url == "https://www.mturk.com/mturk/externalSubmit"
    elsewhere = ["", "https://www.mturk.com.site.test", "http://www.mturk.com", f"{standin.url}@site.test"]
    for change in [{"hitId": "3OTHER"}, {"workerId": ""}, *({"turkSubmitTo": url} for url in elsewhere)]:
        with pytest.raises(InputError):
            service.arrival(query | change)
    with pytest.raises(InputError):
        service.handover(Arrival("A1", "3X", "https://site.test"))
    handover = service.handover(service.arrival(query))
    standin.submit("A1", handover.url, handover.fields | {"code": "c"})
    assert [(row.worker, row.status) for row in service.sync().work] == [("A1", "submitted")]
    assert standin.url in service.frame_ancestors


def test_the_check_says_that_mturk_has_closed_and_what_it_needs(monkeypatch, standin):
    monkeypatch.setattr("evalsite.recruiting.services.mturk.Client", None)  # A check calls nobody.
    live = MTurk.endpoints["live"]
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    monkeypatch.delenv("AWS_SESSION_TOKEN", raising=False)
    assert MTurk(draft(standin.url, "http://localhost:8000")).check() == []
    with pytest.raises(InputError, match=r"AWS_ACCESS_KEY_ID.*2026-09-30"):
        MTurk(draft(live)).check()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
    for endpoint in MTurk.endpoints.values():
        assert "closed Mechanical Turk on 2026-09-30" in MTurk(draft(endpoint)).check()[0]
    with pytest.raises(InputError, match="USD"):
        MTurk(draft(standin.url, currency="GBP")).check()
    with pytest.raises(InputError, match="https"):
        MTurk(draft(live, "http://site.test")).check()
