"""The operations on submitted work and on money."""

import uuid
from decimal import Decimal

from marketplace.errors import Refused
from marketplace.money import rounded
from marketplace.standin import Payment
from mturk.fees import bonus_fee
from mturk.standin.hits import live_hit, refuse_repeat
from mturk.standin.limits import invalid, paged
from mturk.standin.market import Market
from mturk.standin.records import DAY, Assignment, Json


def get_balance(market: Market, given: Json) -> Json:
    return {"AvailableBalance": f"{market.account.balance:.2f}"}


def list_assignments(market: Market, given: Json) -> Json:
    rows = [work for work in live_hit(market, given["HITId"]).assignments if work.status != "Accepted"]
    rows.sort(key=lambda work: work.submitted)
    return paged([work.described() for work in rows], "Assignments", given)


def get_assignment(market: Market, given: Json) -> Json:
    work = _submitted(market, given["AssignmentId"])
    return {"Assignment": work.described(), "HIT": live_hit(market, work.hit.id).described(market.now)}


def approve(market: Market, given: Json) -> Json:
    work = _submitted(market, given["AssignmentId"])
    overriding = given.get("OverrideRejection") and market.now <= work.submitted + 30 * DAY
    _require_state(market, work, "Submitted", *(["Rejected"] if overriding else []))
    market.require_funds(work.hit.reward + work.hit.fee)
    market.approve(work, market.now)
    work.feedback = given.get("RequesterFeedback", "")
    return {}


def reject(market: Market, given: Json) -> Json:
    work = _submitted(market, given["AssignmentId"])
    _require_state(market, work, "Submitted")
    work.status, work.decided, work.feedback = "Rejected", market.now, given["RequesterFeedback"]
    return {}


def send_bonus(market: Market, given: Json) -> Json:
    refuse_repeat(market, "bonus", given)
    work, amount = _submitted(market, given["AssignmentId"]), rounded(Decimal(given["BonusAmount"]))
    if work.worker != given["WorkerId"]:
        raise invalid("This assignment was not done by this worker.")
    if not amount:
        raise invalid("BonusAmount must be above zero.")
    if market.now > work.submitted + 183 * DAY:
        raise invalid("A bonus needs work from the last six months.")
    market.require_funds(amount + bonus_fee(amount))
    market.pay(Payment(work.worker, "bonus", amount, bonus_fee(amount)))
    row = {name: given[name] for name in ("WorkerId", "AssignmentId", "Reason")}
    market.bonuses.append(row | {"BonusAmount": str(amount), "GrantTime": market.now})
    market.use("bonus", given, str(uuid.uuid4()))
    return {}


def list_bonuses(market: Market, given: Json) -> Json:
    name = _submitted(market, given.get("AssignmentId", "")).id
    rows = [row for row in market.bonuses if row["AssignmentId"] == name and market.shows(row["GrantTime"])]
    return paged(rows, "BonusPayments", given)


def _submitted(market: Market, name: str) -> Assignment:
    for work in market.assignments():
        if work.id == name and work.status != "Accepted":
            return work
    raise Refused(f"Assignment {name} does not exist.", "AssignmentDoesNotExist")


def _require_state(market: Market, work: Assignment, *statuses: str) -> None:
    live_hit(market, work.hit.id)
    if work.status not in statuses or not market.shows(work.submitted):
        raise Refused(
            f"This operation can be called with a status of: {', '.join(statuses)}", "InvalidAssignmentState"
        )
