"""A crowd on a stand-in, some of whom abandon their work, on a virtual clock. Django must be set up."""

import heapq
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from itertools import count
from random import Random
from typing import Any, NamedTuple
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

from django.utils import timezone

from analysis.power.pace import READING_SECONDS
from analysis.tasks.locate.plan import SECONDS
from evalsite.recruiting import arrivals, publishing, schedule, syncing
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import service_of
from evalsite.studies import protocol
from evalsite.studies.models import Study, Trial
from evalsite.studies.tasks import task_of
from marketplace.standin import StandIn

BETWEEN_ARRIVALS = 10
"""Seconds, on average, between people who look for a free place."""
AFTERMATH, LONGEST = 90 * 60, 8 * 3600
"""People keep coming for so many seconds after the study is complete, and at most for so many in all."""

Life = Iterator[float]
"""Somebody's actions, between which they wait for so many seconds."""


class Outcome(NamedTuple):
    quoted: int
    paid: int
    """Assignments, as the service's own books have them."""
    cost_ratio: float
    """What the service charged, over the quote."""
    empty: int
    """Paid workers who were given nothing to judge."""
    unused: int
    """Judgments that were paid for and do not count."""
    minutes: float
    """Until every slot had a judgment that stayed to the end. Infinite if one never did."""


class Crowd:
    """`abandoning` is the share who leave at a random step. Half return the task, and half just go."""

    def __init__(self, study: Study, service: str, standin: StandIn, abandoning: float, seed: int) -> None:
        self.study, self.service, self.standin, self.abandoning = study, service, standin, abandoning
        self.chance, self.now, self.complete_at = Random(seed), 0.0, float("inf")
        self.waiting: list[tuple[float, int, Life]] = []
        self.order = count()

    def run(self) -> Outcome:
        start = timezone.now()
        with patch.object(timezone, "now", lambda: start + timedelta(seconds=self.now)):
            self.standin.clock = lambda: timezone.now().timestamp()
            proposal = publishing.propose(
                self.study.name, self.service, self.standin.url, Decimal(1000), reward=Decimal(2)
            )
            self.posting = publishing.publish(proposal, "benchmark")
            self._wake(self._syncs())
            self._wake(self._arrivals())
            while self.now < min(self.complete_at + AFTERMATH, LONGEST):
                self.now, _, life = heapq.heappop(self.waiting)
                self._wake(life)
            return self._outcome(proposal)

    def _wake(self, life: Life) -> None:
        if (seconds := next(life, None)) is not None:
            heapq.heappush(self.waiting, (self.now + seconds, next(self.order), life))

    def _syncs(self) -> Life:
        while True:
            for posting in syncing.postings_to_sync().filter(study=self.study):
                syncing.sync(posting)
            safe = {"trial__worker__unconfirmed": False, "trial__assignment__finished_at__isnull": False}
            is_complete = self.study.slots.filter(**safe).count() == self.study.slots.count()
            self.complete_at = min(self.complete_at, self.now) if is_complete else float("inf")
            yield schedule.SECONDS

    def _arrivals(self) -> Life:
        for number in count():
            yield self.chance.expovariate(1 / BETWEEN_ARRIVALS)
            if url := self.standin.accept(worker := f"A{number}"):
                self._wake(self._worker(worker, url))

    def _worker(self, worker: str, url: str) -> Life:
        posting, chance = Posting.objects.get(pk=self.posting.pk), self.chance
        service, pace = service_of(posting), chance.lognormvariate(0, 0.25)
        arrival = service.arrival(dict(parse_qsl(urlsplit(url).query)))
        assert arrival
        task = task_of(self.study.design)
        leaves, steps = chance.random() < self.abandoning, len(task.steps) * task.batch
        leaves_at = chance.randrange(steps) if leaves else None
        yield READING_SECONDS * pace
        reply = arrivals.arrive(arrivals.ticket_for(posting, arrival))
        step = reply.get("step", {"kind": "done"})
        for done in count():
            if step["kind"] == "done":
                break
            if done == leaves_at:
                if chance.random() < 0.5:
                    self.standin.give_back(worker)
                return
            yield SECONDS[step["kind"]] * pace
            step = protocol.answer(reply["token"], step["id"], _answer_to(step))
        handover = service.handover(arrival)
        assert handover
        self.standin.submit(worker, handover.url, handover.fields | {"code": "ANY"})

    def _outcome(self, proposal: publishing.Proposal) -> Outcome:
        payments, names = self.standin.payments, {each.worker for each in self.standin.payments}
        paid = self.posting.submissions.filter(worker_id__in=names)
        judged = Trial.objects.filter(worker__visit__submission__in=paid).exclude(finished_at=None)
        return Outcome(
            quoted=proposal.places,
            paid=len(payments),
            cost_ratio=float(sum(each.amount + each.fee for each in payments) / proposal.cost),
            empty=len(payments) - judged.values("worker").distinct().count(),
            unused=judged.filter(slot=None).count(),
            minutes=self.complete_at / 60,
        )


def _answer_to(step: dict[str, Any]) -> dict[str, Any]:
    if step["kind"] == "locate":
        return {"box": [10, 10, 30, 30]}
    return {"ratings": {question["name"]: question["choices"][0]["value"] for question in step["questions"]}}
