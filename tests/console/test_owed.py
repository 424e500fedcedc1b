"""A plain link, on which the researcher pays by hand and then says so."""

import json
from decimal import Decimal

import pytest

from evalsite.audit.models import Action
from evalsite.recruiting import arrivals, budget, overview, owed, places, publishing, syncing
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services.base import Arrival
from tests.console.desks import EVERYONE, Command, desk  # noqa: F401
from tests.console.test_paying import PAY
from tests.console.test_running import HOME
from tests.crowd import Participant, opened
from tests.judgments.files import run

# ruff: noqa: F811


@pytest.fixture
def study(blocks):
    return opened(targets=2, judgments=2, batch=2, questions=[])


def finished_on_a_link(count, **terms):
    """Publish on a link, let workers finish, and return their completion codes."""
    terms = {"reward": Decimal("1.50")} | terms
    posting = publishing.publish(
        publishing.propose("pilot", "link", "", Decimal(10), count, **terms), "tester"
    )
    ticket, codes = arrivals.ticket_for(posting, Arrival("", "")), []
    for number in range(count):
        worker = Participant.__new__(Participant)
        worker.token, worker.step = arrivals.arrive(ticket, str(number) * 16).values()
        codes.append(worker.finish().step["code"])
    syncing.sync(posting)
    return codes


def sums():
    [status] = json.loads(run("recruit", "status", "pilot", "--format", "json"))
    return [status[key] for key in ("paid", "owed", "committed")]


def states():
    return [row["state"] for row in overview.ledger_of("pilot") if row["amount"]]


def test_work_is_owed_until_it_is_marked_as_paid_and_the_budget_does_not_move(study, desk, researcher):
    first, second = finished_on_a_link(2)
    assert "lists this as owed" in desk.do("bonus", first, amount="0.25", reason="Thanks")[0]
    assert (sums(), states()) == (["0.00", "3.25", "3.25"], ["owed"] * 3)
    assert "owe 3.25" in desk.status().replace("owed", "owe")
    assert researcher.get(PAY + "ledger/").text.count(">Owed<") == 3
    assert "3.25 owed" in researcher.get(HOME).text

    before, _ = desk.do("mark-paid", first)
    assert (f"w0001 ({first})" in before, "1.75 USD" in before, second in before) == (True, True, False)
    assert (sums(), states()) == (["1.75", "1.50", "3.25"], ["paid", "owed", "paid"])
    assert [row["owed"] for row in overview.workers_of("pilot")] == [0, Decimal("1.50")]
    assert not desk.ask("mark-paid", first)[1]
    assert not desk.ask("approve", first, second)[1]

    desk.do("mark-paid", EVERYONE)
    run("recruit", "sync", "pilot")
    assert (sums(), states()) == (["3.25", "0.00", "3.25"], ["paid"] * 3)
    logged = (
        Action.objects.filter(text__startswith="Marked as paid").order_by("id").values_list("text", flat=True)
    )
    assert [text.partition("submission ")[2] for text in logged] == [
        f"{first}, 1.50 USD",
        f"{first}, 0.25 USD",
        f"{second}, 1.50 USD",
    ]


def test_only_what_was_shown_is_marked_and_only_once(study, researcher):
    [code] = finished_on_a_link(1)
    shown = researcher.get(PAY + "mark-paid/", {"everyone": 1}, follow=True).context
    listed = list(owed.unmarked(study))
    Command().do("bonus", code, amount="0.25", reason="Thanks")
    agreed = {"everyone": 1, "agreed": shown["seal"], "turn": shown["turn"]}
    assert "changed since you saw it" in researcher.post(PAY + "mark-paid/", agreed, follow=True).text
    for actor in ("kim", "sam"):
        owed.mark_paid(listed, actor)
    assert (states(), Entry.objects.get(kind="approve").paid_by) == (["paid", "owed"], "kim")


def test_work_beyond_the_budget_is_refused_beforehand(study, desk):
    finished_on_a_link(2, review="manual")
    places.stop(Posting.objects.get(), "tester")
    run("recruit", "sync", "pilot")
    publishing.set_budget(Posting.objects.get(), Decimal("2.99"), "tester")
    said, can_confirm = desk.ask("approve", EVERYONE)
    assert ("would commit 3.00 USD" in said, can_confirm) == (True, False)
    assert budget.spending_of(Posting.objects.get()).committed == 0


def test_payments_of_an_earlier_release_are_not_called_owed_but_are_pointed_out(study, desk):
    finished_on_a_link(1)
    Entry.objects.update(owed=Entry._meta.get_field("owed").get_default())
    assert (sums(), states()) == (["1.50", "0.00", "1.50"], ["done"])
    assert "1.50 USD was approved before Refstudy recorded payments by hand" in desk.status()
    before, after = desk.do("mark-paid", EVERYONE)
    assert "from before Refstudy recorded them: w0001." in before
    assert ("before Refstudy" in after, sums(), states()) == (False, ["1.50", "0.00", "1.50"], ["paid"])


def test_several_postings_are_named_and_added_up_by_currency(study, researcher, analyst):
    for terms in ({}, {"reward": Decimal(2)}, {"currency": "GBP"}):
        finished_on_a_link(1, **terms)
        places.stop(Posting.objects.latest("id"), "tester")
    Command().do("mark-paid", "w0001")
    names = [f"a plain link, posting {each.pk}" for each in Posting.objects.all()]
    for page in (researcher.get(HOME).text, researcher.get(PAY).text, analyst.get(PAY).text):
        assert all(name in page for name in names)
        assert page.count("together") == 1
        assert "Paid on 2 postings together</dt><dd>1.50 USD<small><strong>2.00 owed</strong>; 3.50" in page
    total = "On 2 postings together:\nPaid 1.50, owed 2.00, committed 3.50, of a budget of 20.00 USD.\n"
    assert Command().status().endswith(total)
