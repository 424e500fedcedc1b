"""A paid rehearsal with real processes, which stops early although its server and schedule are killed."""

import html
import json
import os
import re
import signal
import subprocess
from contextlib import suppress
from decimal import Decimal

import httpx
import pytest

from prolific.standin.server import ProlificStandIn
from tests import samples
from tests.recruiting.test_schedule import until
from tests.sequential import SEQUENTIAL

SHOWN = """
    select systems, box, part, studies_studytarget.id from studies_trial
    join studies_stimulus on studies_stimulus.id = stimulus_id
    join studies_studytarget on studies_studytarget.id = target_id where key = ?"""

PUBLISHES = """
from decimal import Decimal
from evalsite.recruiting import publishing
publishing.publish(publishing.propose("pilot", "prolific", {url!r}, Decimal(50), reward=Decimal(2)), "tester")
"""
DIES = """
import os, signal
from django.core.management import call_command
from evalsite.studies import looks
from evalsite.studies.models import Study
def die(*_, **__): os.kill(os.getpid(), signal.SIGKILL)
"""
SERVES_UNTIL_A_STOP_IS_ALMOST_COMMITTED = """
log = looks.record
looks.record = lambda name, text: die() if "Stopped it" in text else log(name, text)
call_command("serve", "--port", "0", *{options!r})
"""
DECIDES_BUT_NEVER_UNLISTS = """
looks.state_changed.send = die
looks.decide_due(Study.objects.get())
"""


class Worker:
    """Somebody on the stand-in, who finds alpha a little ahead in the first part and far ahead afterwards."""

    def __init__(self, site, standin, name):
        self.site, self.standin, self.name = site, standin, name
        self.url = standin.accept(name)
        assert self.url, f"{name} found no place"

    def post(self, action, body, token=""):
        options = {"headers": {"Authorization": f"Bearer {token}"} if token else {}, "trust_env": False}
        reply = httpx.post(f"{self.site.url}/api/{action}/", json=body, timeout=60, **options)
        return reply.raise_for_status().json()

    def on_page(self, pattern):
        return html.unescape(re.search(pattern + '="([^"]+)"', self.page)[1])

    def enter(self):
        self.page = httpx.get(self.url, trust_env=False).raise_for_status().text
        reply = self.post("recruit/join", {"key": self.on_page("data-key"), "consent": True})
        self.token, self.step = reply["token"], reply["step"]
        return self

    def answer(self):
        [(systems, box, part, target)] = self.site.query(SHOWN, self.step["id"].split(".")[0])
        hits = json.loads(systems) == ["alpha"] or (part == 1 and target % 4)
        body = {"step": self.step["id"], "answer": {"box": json.loads(box) if hits else None}}
        self.step = self.post("answer", body, self.token)["step"]

    def answer_all(self):
        while self.step["kind"] != "done":
            self.answer()

    def finish(self):
        self.answer_all()
        code = self.on_page('name="cc" value')
        self.standin.submit(self.name, self.on_page('id="handover" method="GET" action'), {"cc": code})


def run_all(site, *commands):
    lists = [list(map(str, each)) for each in commands]
    site.run("shell", "-c", f"from django.core.management import call_command as c\nfor w in {lists}: c(*w)")


def await_the_schedule(site, condition):
    until(lambda: site.query(f"select 1 from recruiting_posting where busy_until is null and {condition}"))


def hold_still(server):
    """Suspend a server's schedule, so that it syncs only when the test does. Returns its processes."""
    children = subprocess.run(["pgrep", "-P", str(server.pid)], capture_output=True).stdout.split()
    assert children
    for child in children:
        os.kill(int(child), signal.SIGSTOP)
    return list(map(int, children))


@pytest.fixture
def suspended():
    yield (children := [])
    for child in children:
        os.kill(child, signal.SIGKILL)


def test_a_paid_study_stops_early_through_kills_and_pays_everyone_once(installation, suspended, tmp_path):
    site, imports = installation, [["import_dataset", "blocks", samples.write_unc(tmp_path, 48)]]
    for system in ("alpha", "beta"):
        texts = samples.write_outputs(tmp_path / f"{system}.json", [(ref, system) for ref in range(96)])
        imports.append(["import_outputs", "blocks", system, texts])
    run_all(site, *imports)
    site.open_study(name="pilot", dataset="blocks", splits=["testA"], systems=["alpha", "beta"], **SEQUENTIAL)
    program = SERVES_UNTIL_A_STOP_IS_ALMOST_COMMITTED.format(options=site.serving_options)
    server = site.start("shell", "-v0", "-c", DIES + program)
    site.port = int(re.search(r":(\d+)/", server.stdout.readline())[1])

    def decided():
        return site.query("select number, outcome, judgments from studies_look order by number")

    with ProlificStandIn() as standin:
        site.run("shell", "-c", PUBLISHES.format(url=standin.url))
        await_the_schedule(site, "listed")
        suspended += hold_still(server)
        assert standin.places() == [4]
        for number in range(4):
            Worker(site, standin, f"first{number}").enter().finish()
        until(decided)
        assert decided() == [(1, "continue", 32)]
        run_all(site, ["recruit", "sync"], ["recruit", "extend", "pilot", "--places=3", "--yes"])
        assert standin.places() == [11]

        for number in range(3):
            Worker(site, standin, f"second{number}").enter().finish()
        last, busy = (Worker(site, standin, name).enter() for name in ("last", "busy"))
        busy.answer()
        late = Worker(site, standin, "late")
        with suppress(httpx.TransportError):  # The reply races with the server's death.
            last.answer_all()
        assert server.wait() == -signal.SIGKILL
        while suspended:
            os.kill(suspended.pop(), signal.SIGKILL)
        assert (len(decided()), site.query("select state from studies_study")) == (1, [("open",)])

        assert site.start("shell", "-v0", "-c", DIES + DECIDES_BUT_NEVER_UNLISTS).wait() == -signal.SIGKILL
        assert decided() == [(1, "continue", 32), (2, "difference", 64)]
        assert not site.query("select stopped from recruiting_posting")[0][0]

        site.serve()
        await_the_schedule(site, "stopped and not listed")
        assert standin.accept("toolate") is None
        for worker in (last, busy, late.enter()):
            worker.finish()
        run_all(site, ["recruit", "sync"], ["recruit", "sync"])
        names = [*(f"first{n}" for n in range(4)), *(f"second{n}" for n in range(3)), "last", "busy", "late"]
        assert sorted((each.worker, each.amount) for each in standin.payments) == [
            (name, Decimal(2)) for name in sorted(names)
        ]

    assert decided() == [(1, "continue", 32), (2, "difference", 64)]
    status = json.loads(site.run("study", "status", "pilot", "--format=json").stdout)
    assert (status["state"], status["filled"], status["sequential"]["saved_judgments"]) == ("stopped", 80, 16)
    assert site.query("select count(*) from audit_action where text like 'Look %'") == [(2,)]
