"""What a researcher does with submissions: reading, deciding and bonuses."""

from datetime import UTC, datetime
from typing import Any

from marketplace.money import parse_amount, to_cents
from prolific.rules import SHORTEST_REJECTION
from prolific.standin import bodies
from prolific.standin.account import Account, ApiError, Bonus, Study, Submission, found, new_id


def listed(row: Submission) -> dict[str, Any]:
    return _common(row) | {"participant_id": row.participant, "study_code": row.code}


def get(account: Account, _: object, key: str) -> object:
    row = found(account.submissions, key)
    return _common(row) | {
        "participant": row.participant,
        "entered_code": row.code,
        "study_id": row.study.id,
        "bonus_payments": row.bonuses,
    }


def decide(account: Account, body: object, key: str) -> object:
    row, decision = found(account.submissions, key), bodies.Decision.model_validate(body)
    if (decision.action, row.status) != ("APPROVE", "APPROVED"):
        _must_await_review(row)
        if decision.action == "APPROVE":
            account.approve(row)
        elif len(decision.message.strip()) < SHORTEST_REJECTION:
            raise ApiError({"message": [f"It must have at least {SHORTEST_REJECTION} characters."]})
        elif decision.rejection_category is None:
            raise ApiError({"rejection_category": ["This field is required."]})
        else:
            row.status, row.message = "REJECTED", decision.message
    return get(account, None, key)


def prepare_bonuses(account: Account, body: object) -> object:
    asked = bodies.Bonuses.model_validate(body)
    study, key = found(account.studies, asked.study_id), new_id()
    batch = account.batches[key] = [_bonus(study, line) for line in asked.csv_bonuses.splitlines()]
    amount, fees = sum(b.cents for b in batch), sum(account.fee(b.cents) for b in batch)
    totals = {"amount": amount, "fees": fees, "vat": 0, "total_amount": amount + fees}
    return {"id": key, "study": study.id} | totals


def pay_bonuses(account: Account, _: object, key: str) -> object:
    batch = found(account.batches, key)
    account.need(sum(account.cost(bonus.cents) for bonus in batch))
    account.due += [(account.now + account.bonus_delay, bonus) for bonus in batch]
    return "The bonuses will be paid in the next few minutes."


def _bonus(study: Study, line: str) -> Bonus:
    who, _, amount = line.partition(",")
    row = next((row for row in study.submissions if who.strip() in (row.id, row.participant)), None)
    if row is None:
        raise ApiError({"csv_bonuses": ["Somebody in the list did not take part in this study."]})
    try:
        cents = to_cents(parse_amount(amount))
    except ValueError:
        cents = 0
    if not cents:
        raise ApiError({"csv_bonuses": [f"{amount!r} is not an amount above zero."]})
    return Bonus(row, cents)


def _must_await_review(row: Submission) -> None:
    if row.status != "AWAITING REVIEW":
        raise ApiError(f"The submission is {row.status}, not AWAITING REVIEW.")


def _common(row: Submission) -> dict[str, Any]:
    times = {"started_at": row.started_at, "completed_at": row.completed_at}
    return {"id": row.id, "status": row.status} | {
        name: None if at is None else datetime.fromtimestamp(at, UTC) for name, at in times.items()
    }
