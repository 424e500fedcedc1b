"""Whatever goes wrong around a call, each worker is paid once, and the ledger equals the service's books."""

import os
import random
import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

import httpx
import pytest
from botocore.httpsession import URLLib3Session
from django.utils import timezone

from evalsite.crowd import exclusions, lifecycle
from evalsite.errors import InputError
from evalsite.recruiting import budget, ledger, publishing, review, syncing
from evalsite.recruiting.models import Entry, Posting
from marketplace.errors import ServiceError
from marketplace.standin import Fault
from prolific.client import Client
from tests.crowd import opened
from tests.recruiting.market import only_prolific

WORKERS = ["A1", "A2", "A3"]


class Crash(BaseException):
    pass


class Mishaps:
    """Stands between the real clients and the network. `choose` says what befalls a call."""

    def __init__(self, market, monkeypatch, choose):
        self.market, self.choose, self.fault, self.nested = market, choose, None, False
        market.standin.faults = lambda operation: self.fault
        for transport in (httpx.Client, URLLib3Session):
            monkeypatch.setattr(transport, "send", self.around(transport.send))

    def around(self, send):
        def mishap(client, request, **options):
            route = re.sub("[0-9a-f]{24}", "ID", str(request.url))
            serving = Entry.objects.filter(state__in=ledger.OPEN).values_list("key", flat=True).first()
            call = (request.method, route, request.headers.get("X-Amz-Target"), serving)
            what = None if self.nested else self.choose(call)
            if what == "crash before":
                raise Crash
            if what in ("second sync", "stall"):
                # After a stall the lease has run out, so the second sync takes over in mid-call.
                self.market.wait(minutes=20 if what == "stall" else 0)
                self.nested, self.fault = True, None
                syncing.sync_all()
                self.nested = False
            self.fault = what if isinstance(what, Fault) else None
            reply = send(client, request, **options)
            if what == "crash after":
                raise Crash
            return reply

        return mishap


def survive(market, act, downtime):
    """Repeat a command until it gets through, as its user would."""
    for _ in range(50):
        try:
            return act()
        except ServiceError:
            pass
        except Crash:
            # A killed process gives no lease back.
            Posting.objects.update(busy_until=timezone.now() + syncing.LEASE)
            market.wait(**downtime())
    raise AssertionError("it never got through")


def settle(market, downtime):
    for _ in range(50):
        posting = survive(market, market.sync, downtime)
        under_way = list(posting.entries.filter(state__in=ledger.OPEN))
        if not under_way and not posting.problem and posting.busy_until is None:
            return
        market.wait(minutes=20)
        for entry in under_way:
            # Where no repeat is safe, the researcher looks at the service's site after an hour.
            if entry.error == ledger.UNSEEN:
                with suppress(InputError, ServiceError, Crash):
                    review.resend(posting, entry.key, "tester")
    raise AssertionError(f"it never settled: {posting.problem} {[vars(each) for each in under_way]}")


def recruit_and_pay(market, downtime, name="pilot"):
    opened(name=name, targets=1, judgments=1, quorum=1, questions=[])
    survive(market, lambda: publishing.publish(market.propose(name, days=365), "tester"), downtime)
    for number, worker in enumerate(WORKERS, 1):
        settle(market, downtime)
        mishaps, market.mishaps.nested, market.mishaps.fault = market.mishaps, True, None
        market.accept(worker).work()
        mishaps.nested = False
        settle(market, downtime)
        if number == 1:
            exclusions.exclude_member(name, "w0001", "careless")
    for reason in ("Thank you", "The same amount again"):
        survive(market, lambda reason=reason: market.bonus("A2", "0.50", reason), downtime)
    with suppress(Crash):
        lifecycle.close_subject(name)
    settle(market, downtime)
    market.mishaps.nested, market.mishaps.fault = True, None


def assert_books_agree(market):
    assert market.paid() == [
        ("A1", "reward", "1.00"),
        *[("A2", "bonus", "0.50")] * 2,
        ("A2", "reward", "1.00"),
        ("A3", "reward", "1.00"),
    ]
    places, *others = market.standin.places()
    assert places == 3
    if others:
        # A process that stalls and then also loses its reply can leave a draft, which costs nothing.
        client = Client(market.standin.url)
        statuses = [client.study(row.id).status for row in client.studies(market.posting.remote["project"])]
        assert statuses.count("UNPUBLISHED") == len(others)
    ours = [
        (e.submission.worker_id, e.amount, e.fee)
        for e in Entry.objects.filter(kind__in=budget.PAYMENTS, state="done")
    ]
    assert sorted(ours) == sorted((each.worker, each.amount, each.fee) for each in market.standin.payments)
    assert budget.spending_of(market.posting).paid == Decimal(10_000) - market.standin.balance


@pytest.mark.parametrize("downtime", [{"minutes": 4}, {"hours": 25}], ids=["soon", "tokens expired"])
def test_a_crash_before_and_then_after_every_call_of_every_entry(market, monkeypatch, downtime):
    fates = defaultdict(lambda: iter(["crash before", "crash after"]))
    market.mishaps = Mishaps(market, monkeypatch, lambda call: next(fates[call], None))
    recruit_and_pay(market, lambda: downtime)
    assert_books_agree(market)
    assert len(fates) > 10


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_SEEDS", 3))))
def test_seeded_mishaps_of_every_kind(market, monkeypatch, seed):
    dice = random.Random(seed)
    kinds = [*Fault, "crash before", "crash after", "second sync", "stall"]
    market.mishaps = Mishaps(
        market, monkeypatch, lambda _: dice.choice(kinds) if dice.random() < 0.25 else None
    )
    recruit_and_pay(market, lambda: dice.choice([{"minutes": 4}, {"hours": 25}]))
    assert_books_agree(market)


@only_prolific
def test_a_process_that_stalls_while_making_the_draft_publishes_no_second_study(market, monkeypatch):
    opened()
    Mishaps(
        market,
        monkeypatch,
        lambda call: "stall" if call[0] == "POST" and call[1].endswith("/studies/") else None,
    )
    market.publish(places=3)
    assert market.standin.places() == [3]
    assert market.accept("A1").enter().token
