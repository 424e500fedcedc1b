from datetime import UTC, datetime
from decimal import Decimal
from xml.etree import ElementTree

import httpx
import pytest

from mturk import qualifications as known
from mturk.client import existing_hit, is_repeat
from mturk.questions import external_question
from mturk.standin.records import Profile
from tests.mturk.steps import TERMS, do_work, hand_in, make_hit, query_of, refusal


def rule(kind, comparator, **more):
    return {"QualificationTypeId": kind, "Comparator": comparator, **more}


def test_the_documented_limits_are_enforced(api, standin):
    least = rule(known.HITS_APPROVED, "GreaterThanOrEqualTo", IntegerValues=[1])
    bad_rules = [
        [least] * 11,
        [least | {"Comparator": "Near"}],
        [least | {"ActionsGuarded": "Accept", "RequiredToPreview": True}],
        [rule(known.HITS_APPROVED, "In", IntegerValues=list(range(16)))],
        [rule(known.LOCALE, "In", LocaleValues=[{"Country": "US"}] * 31)],
        [rule(known.LOCALE, "In", IntegerValues=[1])],
        [rule(known.APPROVAL_RATE, "GreaterThanOrEqualTo", IntegerValues=[101])],
    ]
    for terms in [
        {"Title": "x" * 129},
        {"Description": "x" * 2001},
        {"Keywords": "x" * 1001},
        {"Reward": "0.005"},
        {"AssignmentDurationInSeconds": 29},
        {"AutoApprovalDelayInSeconds": 2_592_001},
        *({"QualificationRequirements": rules} for rules in bad_rules),
    ]:
        assert refusal(api.call, "CreateHITType", **TERMS | terms).code == "InvalidParameterValue", terms
    for more in [
        {"places": 0},
        {"LifetimeInSeconds": 31_536_001},
        {"RequesterAnnotation": "x" * 256},
        {"UniqueRequestToken": "x" * 65},
        {"Question": external_question("http://site.test/")},
        {"Question": external_question("https://site.test/" + "é" * 33_000)},
    ]:
        assert refusal(make_hit, api, **more).code == "InvalidParameterValue", more
    unescaped = external_question("https://site.test/?a&b").replace("&amp;", "&")
    assert refusal(make_hit, api, Question=unescaped).code == "XMLParseError"
    assert refusal(make_hit, api, 7143).code == "InsufficientFunds"
    assert refusal(api.call, "ListHITs", MaxResults=101).code == "InvalidParameterValue"
    assert standin.places() == []


def test_a_repeated_token_is_an_error_for_a_day_and_then_a_double(api, standin, clock):
    hit = make_hit(api, 2, UniqueRequestToken="t")
    bonus = {"WorkerId": "A1", "AssignmentId": do_work(standin, "A1"), "BonusAmount": "0.50", "Reason": "r"}
    more = {"HITId": hit, "NumberOfAdditionalAssignments": 1}
    calls = [("SendBonus", bonus), ("CreateAdditionalAssignmentsForHIT", more)]
    for operation, parameters in calls:
        api.call(operation, **parameters, UniqueRequestToken="t")
    clock.advance(days=1, seconds=-1)
    assert existing_hit(refusal(make_hit, api, UniqueRequestToken="t")) == hit
    for operation, parameters in calls:
        assert is_repeat(refusal(api.call, operation, **parameters, UniqueRequestToken="t"))
    clock.advance(1)
    make_hit(api, UniqueRequestToken="t")
    for operation, parameters in calls:
        api.call(operation, **parameters, UniqueRequestToken="t")
    assert (standin.places(), standin.balance) == ([4, 1], Decimal("9998.80"))


def test_a_small_hit_cannot_grow_to_ten(api):
    more = {"HITId": make_hit(api, 8), "NumberOfAdditionalAssignments": 1}
    api.call("CreateAdditionalAssignmentsForHIT", **more)
    error = refusal(api.call, "CreateAdditionalAssignmentsForHIT", **more)
    assert error.code == "InvalidMaximumAssignmentsIncrease"


def test_a_returned_or_abandoned_id_passes_to_the_next_worker(api, standin, clock):
    hit = make_hit(api)
    first = query_of(standin.accept("A1"))
    assert (first["a"], first["b"], first["hitId"], first["turkSubmitTo"]) == ("1", "2", hit, standin.url)
    assert standin.accept("A2") is None
    standin.give_back("A1")
    assert query_of(standin.accept("A2"))["assignmentId"] == first["assignmentId"]
    clock.advance(601)
    assert do_work(standin, "A3") == first["assignmentId"]
    refusal(hand_in, standin, "A2", first["assignmentId"])
    (row,) = api.each("ListAssignmentsForHIT", "Assignments", HITId=hit)
    assert row["WorkerId"] == "A3"
    assert list(ElementTree.fromstring(row["Answer"]).itertext()) == ["code", "<&>"]


def test_work_is_decided_once_and_a_rejection_keeps_its_place(api, standin, clock):
    hit = make_hit(api, 3, {"AutoApprovalDelayInSeconds": 100})
    one, two, _ = (do_work(standin, worker) for worker in ("A1", "A2", "A3"))
    api.call("ApproveAssignment", AssignmentId=one)
    refusal(api.call, "RejectAssignment", AssignmentId=two, RequesterFeedback="\x07")
    api.call("RejectAssignment", AssignmentId=two, RequesterFeedback="No")
    for work in (one, two):
        assert refusal(api.call, "ApproveAssignment", AssignmentId=work).code == "InvalidAssignmentState"
    shown = api.call("GetHIT", HITId=hit)["HIT"]
    assert [shown[f"NumberOfAssignments{kind}"] for kind in ("Pending", "Available", "Completed")] == [
        0,
        0,
        2,
    ]
    assert refusal(api.call, "DeleteHIT", HITId=hit).code == "InvalidHITState"
    clock.advance(days=31)
    refusal(api.call, "ApproveAssignment", AssignmentId=two, OverrideRejection=True)
    assert [payment.worker for payment in standin.payments] == ["A1", "A3"]
    api.call("DeleteHIT", HITId=hit)
    assert "Disposed" in str(refusal(api.call, "DeleteHIT", HITId=hit))


def test_an_expired_hit_takes_accepted_work_and_is_not_revived_by_more_places(api, standin):
    hit = make_hit(api, 2)
    work = query_of(standin.accept("A1"))["assignmentId"]
    expiry = {"HITId": hit, "ExpireAt": datetime.fromtimestamp(0, UTC)}
    api.call("UpdateExpirationForHIT", **expiry)
    assert "already been processed" in str(refusal(api.call, "UpdateExpirationForHIT", **expiry))
    api.call("CreateAdditionalAssignmentsForHIT", HITId=hit, NumberOfAdditionalAssignments=1)
    assert standin.accept("A2") is None
    hand_in(standin, "A1", work)
    assert api.call("GetHIT", HITId=hit)["HIT"]["HITStatus"] == "Reviewable"


@pytest.mark.parametrize(
    ("requirement", "unfit"),
    [
        (rule(known.LOCALE, "In", LocaleValues=[{"Country": "US"}]), Profile("GB")),
        (
            rule(known.APPROVAL_RATE, "GreaterThanOrEqualTo", IntegerValues=[96]),
            Profile(approved=95, rejected=5),
        ),
        (rule(known.HITS_APPROVED, "GreaterThanOrEqualTo", IntegerValues=[1]), Profile(approved=0)),
    ],
)
def test_qualifications_decide_who_may_accept(api, standin, requirement, unfit):
    make_hit(api, terms={"QualificationRequirements": [requirement]})
    standin.market.profiles.update(A1=unfit, A2=Profile(approved=1, rejected=98))
    assert standin.accept("A1") is None
    assert standin.accept("A2")


def test_a_worker_previews_accepts_submits_and_sees_their_pay(api, standin):
    hit = make_hit(api, terms={"Title": "<i>Pick"})
    who = {"hit": hit, "worker": "A7"}
    with httpx.Client(base_url=standin.url, follow_redirects=True, trust_env=False, verify=False) as browser:
        assert "&lt;i&gt;Pick" in browser.get("/").text
        assert browser.get("/", params={"worker": "<b>"}).status_code == 400
        preview = browser.get("/task", params=who).text
        assert "ASSIGNMENT_ID_NOT_AVAILABLE" in preview
        assert "workerId" not in preview
        browser.post("/accept", data=who)
        browser.post("/return", data=who)
        assert not standin.market.held_by("A7")
        assert "workerId=A7" in browser.post("/accept", data=who).text
        work = standin.market.held_by("A7")[0].id
        forms = [
            {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "code": "c"},
            {"assignmentId": work},
            *[{"assignmentId": work, "code": "c"}] * 2,
        ]
        statuses = [browser.post("/mturk/externalSubmit", data=form).status_code for form in forms]
        assert statuses == [400, 400, 200, 400]
        api.call("ApproveAssignment", AssignmentId=work)
        assert "Earnings: $1.00" in browser.get("/", params={"worker": "A7"}).text
