"""A researcher who takes the same steps in the console, or with the `recruit` command."""

import io
from contextlib import redirect_stdout
from html import unescape

import pytest

from evalsite.errors import InputError
from evalsite.recruiting import review
from evalsite.recruiting.models import Posting
from tests.console.test_paying import PAY
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.market import STAND_INS, Market

EVERYONE = "--all"


class Console:
    def __init__(self, client):
        self.client = client

    def ask(self, step, *who, **fields):
        """Return what is shown before confirming, and whether the step can be confirmed."""
        if who == (EVERYONE,):
            fields["everyone"] = 1
        elif who:
            fields["who"] = [each.pk for each in review.find_submissions("pilot", who)]
        self.fields = fields | {"posting": Posting.objects.latest("id").pk}
        self.page = self.client.post(f"{PAY}{step}/", self.fields, follow=True)
        return unescape(self.page.text), 'name="agreed"' in self.page.text

    def do(self, step, *who, **fields):
        """Return what is shown before confirming, and after."""
        before, _ = self.ask(step, *who, **fields)
        agreed = {"agreed": self.page.context["seal"], "turn": self.page.context["turn"]}
        return before, unescape(self.client.post(f"{PAY}{step}/", self.fields | agreed, follow=True).text)

    def status(self):
        return unescape(self.client.get(PAY).text)

    def dismiss(self, key):
        self.client.post(PAY + "dismiss/", {"posting": Posting.objects.latest("id").pk, "entry": key})

    def stop(self):
        stopping = {"posting": Posting.objects.latest("id").pk}
        return self.client.post(PAY + "stop/", stopping, follow=True).text


class Command:
    def ask(self, step, *who, **fields):
        with redirect_stdout(shown := io.StringIO()):
            try:
                said = self._run(step, *who, **fields)
            except InputError as error:
                said = str(error)
        return shown.getvalue() + said, "Not confirmed" in said

    def do(self, step, *who, **fields):
        with redirect_stdout(shown := io.StringIO()):
            after = self._run(step, *who, "--yes", **fields)
        return shown.getvalue(), after

    def _run(self, step, *words, **fields):
        return run("recruit", step, "pilot", *words, *(f"--{key}={value}" for key, value in fields.items()))

    def status(self):
        return self._run("status")

    def dismiss(self, key):
        self._run("dismiss", key)

    def stop(self):
        return self._run("stop")


@pytest.fixture(params=["console", "command"])
def desk(request, researcher, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    return Console(researcher) if request.param == "console" else Command()


@pytest.fixture
def market(request, blocks, monkeypatch):
    """A study that needs four workers, and a stand-in for Prolific unless the test asks for MTurk."""
    service = getattr(request, "param", "prolific")
    opened(targets=2, judgments=2, batch=2, questions=[])
    with STAND_INS[service]() as standin:
        yield Market(service, standin, monkeypatch)
