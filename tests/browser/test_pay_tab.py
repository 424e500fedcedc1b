"""The Pay tab while it stays open, and the browser's Back button after a payment."""

from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible

PUBLISH_AND_FINISH = """
from decimal import Decimal
from django.conf import settings
from django.core.management import call_command
from evalsite.recruiting import arrivals, publishing
from evalsite.recruiting.services.base import Arrival
from tests.crowd import Participant, opened

settings.ALLOWED_HOSTS = ["testserver"]
opened(name="tab", systems=["human"], targets=1, questions=[])
offer = publishing.propose("tab", "link", "", Decimal(9), 2, reward=Decimal("1.50"), review="manual")
ticket = arrivals.ticket_for(publishing.publish(offer, "tester"), Arrival("", ""))
for nonce in "ab":
    worker = Participant.__new__(Participant)
    worker.token, worker.step = arrivals.arrive(ticket, nonce * 16).values()
    worker.finish()
call_command("signin")
"""


def test_the_whole_tab_updates_and_keeps_its_ticks_and_back_leads_to_it(site, new_page):
    tab, page = f"{site.url}/studies/tab/pay/", new_page()
    page.goto(site.run("shell", "-c", PUBLISH_AND_FINISH).stdout.split()[-1])
    page.get_by_role("button", name="Continue as").click()
    watched = page.context.new_page()
    watched.clock.install()
    watched.goto(tab)

    def wait_until_it_shows(locator):
        for _ in range(150):
            if locator.count():
                break
            watched.clock.fast_forward(15_000)
            watched.wait_for_timeout(100)
        expect(locator).to_be_visible()

    page.goto(tab)
    page.get_by_role("button", name="Sync now").click()
    wait_until_it_shows(tick := watched.get_by_label("Tick w0001"))
    tick.check()

    page.goto(tab)
    page.get_by_label("Tick w0002").check()
    page.get_by_role("button", name="Bonus for ticked").click()
    page.get_by_label("Bonus for each worker").fill("0.25")
    page.get_by_label("Reason").fill("Thanks")
    page.get_by_role("button", name="See the total").click()
    page.get_by_role("button", name="Pay the bonuses").click()
    expect(page.get_by_text("Granted a bonus to 1 worker.")).to_be_visible()
    page.go_back()
    expect(page).to_have_url(tab)
    expect(page.get_by_role("heading", name="Submissions")).to_be_visible()

    wait_until_it_shows(watched.get_by_text("You owe 0.25 USD"))
    expect(tick).to_be_checked()
    expect(tick).to_be_focused()
    expect(watched.get_by_label("Tick w0002")).not_to_be_checked()
    watched.get_by_role("button", name="Approve ticked").click()
    watched.get_by_role("button", name="Approve (1.50 USD)").click()
    expect(watched.get_by_text("You owe 1.75 USD")).to_be_visible()
    page.reload()
    assert_accessible(page)
