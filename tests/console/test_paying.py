import csv
import io
from datetime import timedelta
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from evalsite.console.studies import steps
from evalsite.console.studies.views import pay
from evalsite.recruiting import budget, places
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services.mturk import MTurk
from tests.console.test_running import HOME, queries
from tests.crowd import opened
from tests.recruiting.market import REASON, STAND_INS, Market, only_prolific

PAY = HOME + "pay/"
OFFER = {"route": "link none", "reward": "1.00", "currency": "usd", "budget": "50", "minutes": 5, "places": 2}


@pytest.fixture
def market(request, blocks, monkeypatch):
    service = getattr(request, "param", "mturk")
    opened(targets=2)
    with STAND_INS[service]() as standin:
        yield Market(service, standin, monkeypatch)


def priced(client, step, **fields):
    """The price page, and the form that confirms it."""
    page = client.post(f"{PAY}{step}/", fields, follow=True)
    assert "deal" in page.context, page.context["form"].errors
    return page.text, fields | {"agreed": page.context["seal"], "turn": page.context["turn"]}


def confirm_twice(client, step, **fields):
    text, form = priced(client, step, **fields)
    for _ in range(2):
        assert client.post(f"{PAY}{step}/", form).url == PAY
    return text, form


def rehearsal(market):
    return OFFER | {"route": f"{market.service} stand-in", "port": urlsplit(market.standin.url).port}


def test_a_form_sent_again_never_publishes_or_extends_twice(market, researcher):
    text, publishing = confirm_twice(researcher, "publish", **rehearsal(market))
    assert "Publish (2.40 USD)" in text  # MTurk adds 20%
    confirm_twice(researcher, "extend", posting=market.posting.pk, places=3)
    confirm_twice(researcher, "budget", posting=market.posting.pk, amount="60")
    assert (budget.places_of(market.posting), market.posting.budget) == (5, 60)
    researcher.post(PAY + "stop/", {"posting": market.posting.pk})
    researcher.post(PAY + "publish/", publishing)
    assert Posting.objects.get().stopped


def test_a_price_or_a_form_that_has_changed_is_shown_again(market, researcher, monkeypatch):
    _, form = priced(researcher, "publish", **rehearsal(market))
    assert (
        "changed since you saw it"
        in researcher.post(PAY + "publish/", form | {"budget": "500"}, follow=True).text
    )
    quote = MTurk.quote
    monkeypatch.setattr(MTurk, "quote", lambda *given: quote(*given)._replace(fee_each=Decimal("0.50")))
    assert "Publish (3.00 USD)" in researcher.post(PAY + "publish/", form, follow=True).text
    assert not Posting.objects.exists()


def test_mistakes_stay_on_the_form_and_no_address_can_be_given(blocks, researcher):
    opened()
    wrong = {"route": "prolific http://127.0.0.1:1", "port": "1@x", "reward": "1,50", "countries": "Wales"}
    assert (
        researcher.post(PAY + "publish/", OFFER | wrong, follow=True).context["form"].errors.keys()
        == wrong.keys()
    )
    text, form = priced(researcher, "publish", **OFFER | {"budget": "1"})
    assert "the budget has 1.00" in text
    assert "`" not in text
    researcher.post(PAY + "publish/", form)
    assert not Posting.objects.exists()
    for who in ("1", "9" * 30, "x"):
        assert "not part of this study" in researcher.get(PAY + "approve/", {"who": who}, follow=True).text


@only_prolific
def test_rewards_and_bonuses_are_paid_once_and_analysts_see_no_ids(market, researcher, analyst):
    market.publish(review="manual")
    market.accept("ANNA").work()
    market.sync()
    before = queries(researcher, PAY), queries(researcher, PAY + "ledger/")
    market.accept("BORIS").work()
    researcher.post(PAY + "sync/")
    anna, boris = market.submission("ANNA"), market.submission("BORIS")
    confirm_twice(researcher, "reject", who=boris.pk, reason=REASON)
    confirm_twice(researcher, "approve", everyone=1)
    confirm_twice(researcher, "bonus", everyone=1, amount="0.25", reason="Thanks")
    assert [(who, amount) for who, _, amount in sorted(market.paid(), key=lambda each: each[2])] == [
        ("ANNA", "0.25"),
        ("ANNA", "1.00"),
    ]
    # Once anybody is paid, two queries fetch the posting for the wages.
    assert (queries(researcher, PAY) - 2, queries(researcher, PAY + "ledger/")) == before
    rows = csv.DictReader(io.StringIO(researcher.get(PAY + "ledger.csv").content.decode("utf-8-sig")))
    assert [(row["amount"], row["by"]) for row in rows if row["amount"]] == [
        ("1.00", "researcher"),
        ("0.25", "researcher"),
    ]

    Posting.objects.update(problem=f"No such submission: {anna.remote_id}")
    Entry.objects.filter(kind="bonus").update(state="uncertain", error="Nothing known of ANNA")
    assert "Nothing known of ANNA" in researcher.get(PAY).text
    seen = "".join(analyst.get(path).text for path in ("/", HOME, HOME + "workers/", PAY))
    assert "of a budget of 100.00" in seen
    for secret in ("ANNA", "BORIS", anna.remote_id, boris.remote_id, market.posting.key):
        assert secret not in seen
    for path in ("ledger/", "ledger.csv", "submissions.csv", "approve/?everyone=1"):
        assert analyst.get(PAY + path).status_code == 403


def test_a_top_up_is_paid_once_and_an_uncertain_entry_is_resent_once(market, researcher, monkeypatch):
    start = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start + market.ahead)
    market.publish()
    visitor = market.accept("ANNA").enter()
    market.wait(minutes=10)
    visitor.finish().submit()
    market.sync()
    text, _ = confirm_twice(researcher, "top-up", wage="12")
    assert "(1.20 USD)" in text  # Ten minutes come to 2.00, less the reward, and 20% in fees.
    [lost] = market.bonus("ANNA", "0.30")
    Entry.objects.filter(pk=lost.pk).update(state="uncertain", sent_at=timezone.now() - timedelta(hours=2))
    assert "Send again" in researcher.get(PAY + "ledger/").text
    confirm_twice(researcher, "resend", entry=lost.pk)
    assert sorted(amount for *_, amount in market.paid()) == ["0.30", "1.00", "1.00"]


def test_what_a_request_has_no_time_to_send_waits_for_the_next_sync(market, researcher, monkeypatch):
    monkeypatch.setattr(pay, "SENDING_SECONDS", 0)
    confirm_twice(researcher, "publish", **rehearsal(market))
    assert Entry.objects.get().state == "planned"
    assert market.sync().listed
    places.stop(market.posting, "tester")
    assert (
        "is stopped"
        in researcher.post(PAY + "extend/", {"posting": market.posting.pk, "places": 1}, follow=True).text
    )


def test_a_published_study_is_not_given_to_simulated_workers(blocks, researcher):
    study = opened()
    confirm_twice(researcher, "publish", **OFFER)
    assert "would lock out" in researcher.post(HOME).text
    assert not study.workers.exists()


@only_prolific
def test_many_payments_are_made_in_turns_and_each_once(market, researcher, monkeypatch):
    market.publish(review="manual")
    for name in ("ANNA", "BORIS"):
        market.accept(name).work()
    market.sync()
    for step, fields in (("approve", {}), ("bonus", {"amount": "0.50", "reason": "Thanks"})):
        monkeypatch.setitem(steps.STEPS[step].price.keywords, "at_once", 1)
        assert "the first 1 of 2" in confirm_twice(researcher, step, everyone="1", **fields)[0]
        assert Entry.objects.filter(kind=step).count() == 1
        assert "the first 1 of" not in confirm_twice(researcher, step, everyone="1", **fields)[0]
        paid = Entry.objects.filter(kind=step).values_list("submission__worker_id", flat=True)
        assert len(paid) == len(set(paid)) == 2
