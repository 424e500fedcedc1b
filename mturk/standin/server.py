"""The wire protocol: signed JSON requests, and errors as boto3 reads them."""

import json
from collections.abc import Callable, Mapping
from decimal import Decimal
from urllib.parse import urlsplit

from marketplace.addresses import is_loopback
from marketplace.errors import Refused
from marketplace.standin import Fault, Request, Response, StandIn
from mturk.questions import SUBMIT_PATH
from mturk.standin import grants, hits, pages, payments
from mturk.standin.limits import check_request
from mturk.standin.market import Market, check_worker, task_url
from mturk.standin.records import Json

TARGET = "MTurkRequesterServiceV20170117."
OPERATIONS: dict[str, Callable[[Market, Json], Json]] = {
    "ApproveAssignment": payments.approve,
    "AssociateQualificationWithWorker": grants.associate,
    "CreateAdditionalAssignmentsForHIT": hits.add_assignments,
    "CreateHITType": hits.create_hit_type,
    "CreateHITWithHITType": hits.create_hit,
    "CreateQualificationType": grants.create_type,
    "DeleteHIT": hits.delete_hit,
    "GetAccountBalance": payments.get_balance,
    "GetAssignment": payments.get_assignment,
    "GetHIT": hits.get_hit,
    "ListAssignmentsForHIT": payments.list_assignments,
    "ListBonusPayments": payments.list_bonuses,
    "ListHITs": hits.list_hits,
    "ListQualificationTypes": grants.list_types,
    "ListWorkersWithQualificationType": grants.list_holders,
    "RejectAssignment": payments.reject,
    "SendBonus": payments.send_bonus,
    "UpdateExpirationForHIT": hits.update_expiration,
}


class MTurkStandIn(StandIn):
    """For `lag` seconds the API hides a new HIT, qualification type or bonus, and will not review new work.

    What a worker may not do raises `Refused`.
    """

    def __init__(self, port: int = 0, balance: Decimal = Decimal("10000.00"), lag: float = 0) -> None:
        super().__init__(port, balance)
        self.market = Market(self, lag)

    def operation_of(self, request: Request) -> str | None:
        target = request.headers.get("x-amz-target")
        return target.removeprefix(TARGET) if target and request.method == "POST" else None

    def respond(self, request: Request) -> Response:
        self.market.catch_up()
        operation = self.operation_of(request)
        if operation is None:
            return pages.respond(self.market, request)
        if not request.headers.get("authorization", "").startswith("AWS4-HMAC-SHA256 "):
            return _error(400, "MissingAuthenticationTokenException", "The request is not signed.")
        if operation not in OPERATIONS:
            return _error(400, "UnknownOperationException", f"The stand-in has no {operation}.")
        try:
            given = json.loads(request.body)
        except ValueError:
            return _error(400, "SerializationException", "The body is not JSON.")
        origin = f"http://{request.headers.get('host')}"
        self.market.origin = origin if is_loopback(origin) else self.url
        try:
            check_request(operation, given)
            return _reply(200, OPERATIONS[operation](self.market, given))
        except Refused as error:
            message = f"{error} ({int(self.clock() * 1000)})"
            return _error(400, "RequestError", message, TurkErrorCode=f"AWS.MechanicalTurk.{error.code}")

    def failure(self, fault: Fault) -> Response:
        if fault is Fault.THROTTLE:
            return _error(400, "ThrottlingException", "Rate exceeded")
        return _error(500, "ServiceFault", "The service is temporarily unable to process the request.")

    def places(self) -> list[int]:
        with self.lock:
            return [hit.places for hit in self.market.hits.values() if not hit.disposed]

    def accept(self, worker: str) -> str | None:
        check_worker(worker)
        with self.lock:
            self.market.catch_up()
            for hit in self.market.hits.values():
                if not self.market.obstacle(hit, worker):
                    return task_url(hit, self.market.accept(hit, worker))
        return None

    def submit(self, worker: str, url: str, fields: Mapping[str, str]) -> None:
        parts = urlsplit(url)
        if not is_loopback(url) or (parts.port, parts.path) != (urlsplit(self.url).port, SUBMIT_PATH):
            raise Refused(f"Work is submitted to {self.url}{SUBMIT_PATH}.")
        with self.lock:
            self.market.catch_up()
            self.market.submit(fields, worker)

    def give_back(self, worker: str) -> None:
        with self.lock:
            for work in self.market.held_by(worker):
                self.market.free(work)


def _reply(status: int, body: Json) -> Response:
    return Response(status, json.dumps(body).encode(), {"Content-Type": "application/x-amz-json-1.1"})


def _error(status: int, kind: str, message: str, **more: str) -> Response:
    return _reply(status, {"__type": kind, "Message": message, **more})
