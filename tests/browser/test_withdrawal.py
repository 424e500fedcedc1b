"""Leaving a study that was reached by its plain link."""

from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.player import press
from tests.browser.worker import arrive, at_picture, give_up


def test_a_worker_withdraws_midway_though_the_reply_is_lost(new_page, site, plain_link, answers):
    page = arrive(new_page(), plain_link)
    latest = "select key from studies_worker order by id desc limit 1"
    key = site.query(latest)
    give_up(page)
    at_picture(page, 2)
    press(page, "Help")
    assert_accessible(page)
    press(page, "Withdraw")
    page.get_by_label("Erase my answers").check()
    press(page, "Cancel")
    assert site.query(latest) == key

    press(page, "Withdraw")
    expect(page.get_by_text("you will get no completion code.")).to_be_visible()
    assert_accessible(page)
    page.route("**/api/withdraw/", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Yes, withdraw")
    expect(page.get_by_role("heading", name="You have withdrawn")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    assert_accessible(page)
    assert site.query(latest) != key
    assert len(answers()) == 1
