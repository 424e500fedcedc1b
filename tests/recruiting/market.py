"""A posting on a stand-in, with workers who come through it, and a clock that tests move."""

import time
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.utils import timezone

from evalsite.recruiting import arrivals, publishing, review, syncing
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import service_of
from marketplace.standin import Fault
from mturk.standin.server import MTurkStandIn
from tests.crowd import Participant
from tests.prolific.researcher import WithResearcher

STAND_INS = {"mturk": MTurkStandIn, "prolific": WithResearcher}
REASON = (
    "None of the boxes was anywhere near the object that was described, in any of the pictures that you saw."
)
only_mturk = pytest.mark.parametrize("market", ["mturk"], indirect=True)
only_prolific = pytest.mark.parametrize("market", ["prolific"], indirect=True)


class Market:
    def __init__(self, service, standin, monkeypatch):
        self.service, self.standin, self.ahead = service, standin, timedelta()
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + self.ahead)
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        standin.clock = lambda: timezone.now().timestamp()

    def wait(self, **time):
        self.ahead += timedelta(**time)

    @contextmanager
    def outage(self):
        self.standin.faults = lambda operation: Fault.ERROR_BEFORE
        yield
        self.standin.faults = lambda operation: None

    @property
    def posting(self):
        return Posting.objects.latest("id")

    def propose(self, name="pilot", budget="100", places=None, **terms):
        terms = {"reward": Decimal("1.00"), "minutes": 5} | terms
        return publishing.propose(name, self.service, self.standin.url, Decimal(budget), places, **terms)

    def publish(self, *name, **terms):
        publishing.publish(self.propose(*name, **terms), "tester")
        return self.sync()

    def sync(self):
        syncing.sync(self.posting)
        return self.posting

    def accept(self, worker):
        url = self.standin.accept(worker)
        return url and Visitor(
            self, worker, service_of(self.posting).arrival(dict(parse_qsl(urlsplit(url).query)))
        )

    def submission(self, worker):
        return review.find_submissions(self.posting.subject.name, [worker])[0]

    def approve(self, worker):
        reward = review.reward_for(self.submission(worker), service_of(self.posting))
        return next(iter(review.approve_all([reward], "tester")), None)

    def bonus(self, worker, amount, reason="Thank you"):
        bonuses = review.price_bonuses([(self.submission(worker), Decimal(amount))], reason)
        return review.grant(bonuses, reason, "tester")

    def paid(self):
        """By the stand-in's books, once delayed payments have gone through."""
        self.wait(minutes=15)
        service_of(self.posting).sync()
        return sorted((each.worker, each.kind, str(each.amount)) for each in self.standin.payments)


class Visitor(Participant):
    def __init__(self, market, worker, arrival):
        self.market, self.worker, self.arrival = market, worker, arrival

    def enter(self, nonce=None):
        self.reply = arrivals.arrive(arrivals.ticket_for(self.market.posting, self.arrival), nonce)
        self.token, self.step = self.reply.get("token"), self.reply.get("step", {"kind": "done"})
        return self

    def submit(self):
        handover = service_of(self.market.posting).handover(self.arrival)
        self.market.standin.submit(self.worker, handover.url, handover.fields | {"code": "ANY"})
        return self

    def work(self):
        return self.enter().finish().submit()
