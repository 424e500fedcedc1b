"""Stopping and resuming a posting, reading its ledger, and going back after a confirmation."""

import csv
import io

import pytest
from django.apps import apps
from django.utils import timezone

from evalsite.console.studies.views import pay
from evalsite.recruiting import overview, review, syncing
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.prolific import Prolific
from evalsite.recruiting.withdrawal import withdraw
from marketplace.errors import Busy
from tests.console.desks import Console, desk, market  # noqa: F401
from tests.console.test_paying import PAY
from tests.judgments.files import run
from tests.recruiting.market import STAND_INS

# ruff: noqa: F811


@pytest.mark.parametrize("market", STAND_INS, indirect=True)
def test_a_stop_waits_neither_for_another_sync_nor_for_queued_payments(market, desk, monkeypatch):
    market.publish(review="manual")
    market.accept("A1").work()
    market.sync()
    review.approve_all([review.reward_for(market.submission("A1"), service_of(market.posting))], "tester")
    Posting.objects.update(busy_until=timezone.now() + syncing.LEASE)
    monkeypatch.setattr(pay, "SENDING_SECONDS", 0)
    assert "can still come" not in desk.stop()
    assert market.accept("A2") is None
    market.wait(minutes=5)
    assert (market.sync().listed, market.paid()) == (False, [("A1", "reward", "1.00")])


def test_a_stop_that_does_not_get_through_says_so_and_is_tried_again(market, desk, monkeypatch):
    def be_down(service, entry):
        raise Busy("Prolific is down.")

    market.publish()
    Posting.objects.update(busy_until=timezone.now() + syncing.LEASE)
    with monkeypatch.context() as outage:
        outage.setattr(Prolific, "stop", be_down)
        assert "workers can still come" in desk.stop()
    market.wait(minutes=5)
    assert (overview.status_of(market.sync())["problems"], market.accept("A1")) == ([], None)


@pytest.mark.parametrize(
    ("halt", "words"),
    [("by-hand", "Somebody paused it on Prolific's own site."), ("unclear", "If nobody did, resume it.")],
)
def test_a_pause_on_the_service_is_explained_and_ends_only_when_confirmed(market, desk, halt, words):
    market.publish()
    assert "nothing to resume" in desk.ask("resume")[0]
    Posting.objects.update(halt=halt)
    assert (overview.state_of(market.posting), words in desk.status()) == ("paused on Prolific", True)
    assert "Resume it first" in desk.ask("extend", places=1)[0]
    said, can_confirm = desk.ask("resume")
    assert (words in said, can_confirm, market.posting.halt) == (True, True, halt)
    synced_at = market.posting.synced_at
    assert words not in desk.do("resume")[1]
    assert (overview.state_of(market.posting), market.posting.synced_at > synced_at) == ("listed", True)


def everything_stored_about(submission_id):
    rows = (str(row) for model in apps.get_models() for row in model.objects.values())
    return "".join(row for row in rows if submission_id in row)


def test_the_ledger_and_the_log_give_the_pseudonym_until_the_worker_withdraws(market, researcher):
    def shown():
        return [
            researcher.get(PAY + "ledger/").text,
            researcher.get(PAY + "ledger.csv").text,
            *(run("recruit", "ledger", "pilot", "--format", each) for each in ("text", "csv", "json")),
            researcher.get("/log/").text,
        ]

    market.publish(review="manual")
    visitor = market.accept("A1").work()
    market.sync()
    Console(researcher).do("approve", "A1")
    its_id = visitor.arrival.assignment
    assert all("w0001" in text and its_id in text for text in shown())
    assert f"Approve on prolific, submission {its_id} (w0001), 1.00 USD" in shown()[-1]
    assert "w0001" not in everything_stored_about(its_id)
    withdraw(visitor.token, erase=False)
    texts = [text.replace("w0001 has withdrawn", "") for text in shown()]
    assert all("w0001" not in text and its_id in text for text in texts)


def test_places_are_whole_numbers_in_the_ledgers_files(market, researcher):
    market.publish(places=9)
    market.accept("A1").work()
    market.sync()
    for text in (
        researcher.get(PAY + "ledger.csv").text,
        run("recruit", "ledger", "pilot", "--format", "csv"),
    ):
        rows = csv.DictReader(io.StringIO(text))
        assert [(row["places"], row["amount"]) for row in rows] == [("9", ""), ("", "1.00")]


def test_every_page_of_a_step_is_fetched_by_get_and_a_spent_one_leads_to_the_pay_tab(market, researcher):
    market.publish(review="manual")
    market.accept("A1").work()
    market.sync()
    console = Console(researcher)
    assert not console.ask("bonus", "A1", amount="nothing", reason="Thanks")[1]
    assert console.page.request["REQUEST_METHOD"] == "GET"
    console.ask("bonus", "A1", amount="0.50", reason="Thanks")
    [(address, _)] = console.page.redirect_chain
    assert 'name="agreed"' in researcher.get(address).text
    assert 'name="amount" value="0.50" inputmode' in researcher.get(address + "&change=1").text
    assert researcher.get(address.replace("bonus", "approve")).url == PAY
    console.do("bonus", "A1", amount="0.50", reason="Thanks")
    assert researcher.get(address).url == PAY
    assert Entry.objects.filter(kind="bonus").count() == 1
