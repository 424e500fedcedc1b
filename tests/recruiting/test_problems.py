"""A problem that a sync stored names commands in the terminal, and the page's own controls on a page."""

import pytest

from analysis.erasure import PLACEHOLDER
from analysis.messages import on_page
from evalsite.recruiting import budget, overview, places, publishing
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.withdrawal import withdraw
from tests.crowd import opened
from tests.judgments.files import run
from tests.recruiting.market import only_prolific

pytestmark = only_prolific


@pytest.fixture
def study(market):
    return opened(targets=2, judgments=2, batch=2, questions=[])


def problem_on_page(market):
    [problem] = overview.status_of(market.posting)["problems"]
    return on_page(problem)


def test_a_failed_entry_keeps_both_wordings(market, study):
    publishing.publish(market.propose(), "tester")
    market.standin.account.projects["second"] = "Another"
    market.sync()
    assert "several projects. Choose one with --project:\n" in run("recruit", "status", "pilot")
    assert "Choose one with --project:\n" in overview.ledger_of("pilot")[0]["error"]
    assert "several projects. Choose one with “Project”, under “More settings”:\n" in problem_on_page(market)


def test_a_postings_problem_keeps_both_wordings_through_a_withdrawal(market, study, monkeypatch):
    posting = market.publish()
    worker = market.accept("A1").work()

    def overspend(posting, service):
        before = budget.spending_of(posting)
        posting.budget_cents = 100
        budget.require_room(posting, before._replace(committed=0))

    monkeypatch.setattr(places, "adjust", overspend)
    monkeypatch.setattr("evalsite.recruiting.review.paid_both_ways", lambda posting: "About A1.")
    market.sync()
    withdraw(worker.token, erase=False)
    start = f"About {PLACEHOLDER}. That would commit 5.32 USD, and the budget is 1.00 USD. "
    assert market.posting.problem == f"{start}`recruit budget --posting {posting.pk}` raises it."
    assert problem_on_page(market) == f"{start}Raise it with “Change the budget” on the Pay tab."


def test_a_services_own_words_are_never_taken_for_a_remedy(market, study):
    market.publish()
    Posting.objects.update(problem="a\x1eb\x1fc\x1ed")
    assert problem_on_page(market) == "a b\x1fc d"
    assert Entry.objects.filter(error="").count() == 1
