"""The stand-in for Prolific as a server, with the moves of a participant."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

from marketplace.standin import Fault, Payment, Request, Response, StandIn
from prolific.rules import LEAST_HOURLY
from prolific.standin import api, pages, participants
from prolific.standin.account import Account


class ProlificStandIn(StandIn):
    """`bonus_delay` is the seconds, by `clock`, from the call that pays a bonus until it shows.

    `balance` falls when somebody is paid. The API's available balance also leaves out what studies hold.
    """

    def __init__(
        self,
        port: int = 0,
        balance: Decimal = Decimal("10000.00"),
        bonus_delay: float = 180,
        currency: str = "USD",
    ) -> None:
        if currency not in LEAST_HOURLY:
            raise ValueError(f"Prolific pays in {' or '.join(LEAST_HOURLY)}, not {currency}.")
        self.account = Account(currency, bonus_delay)
        super().__init__(port, balance)

    @contextmanager
    def _present(self) -> Iterator[Account]:
        """Nothing runs between requests, so whoever looks first brings the account up to the clock."""
        with self.lock:
            self.account.advance(self.clock())
            yield self.account
            self.account.advance(self.account.now)

    @property
    def balance(self) -> Decimal:
        with self._present() as account:
            return account.balance

    @balance.setter
    def balance(self, balance: Decimal) -> None:
        self.account.balance = balance

    @property
    def payments(self) -> list[Payment]:
        with self._present() as account:
            return account.payments

    @payments.setter
    def payments(self, payments: list[Payment]) -> None:
        self.account.payments = payments

    def operation_of(self, request: Request) -> str | None:
        routed = api.route_of(request)
        return routed[0].operation if routed else None

    def respond(self, request: Request) -> Response:
        with self._present() as account:
            answer = api.answer if request.path.startswith("/api/") else pages.answer
            return answer(account, request)

    def failure(self, fault: Fault) -> Response:
        if fault is Fault.THROTTLE:
            return api.error(429, "Request was throttled.")
        return api.error(500, "A server error occurred.")

    def places(self) -> list[int]:
        with self._present() as account:
            return [study.places for study in account.studies.values()]

    def accept(self, worker: str) -> str | None:
        with self._present() as account:
            return participants.start(account, worker)

    def submit(self, worker: str, url: str, fields: Mapping[str, str]) -> None:
        if url.partition("?")[0] != self.url + pages.COMPLETE:
            raise ValueError(f"{url} is not this stand-in's completion address.")
        code = {**dict(parse_qsl(urlsplit(url).query)), **fields}.get("cc", "")
        with self._present() as account:
            if participants.complete(account, worker, code) is None:
                raise ValueError(f"{worker} has not started a study.")

    def give_back(self, worker: str) -> None:
        with self._present() as account:
            participants.give_back(account, worker)
