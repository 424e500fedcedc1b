"""Leaving a study or a game that was reached by its plain link."""

from playwright.sync_api import expect

from tests.browser.chromium import assert_accessible
from tests.browser.player import by_role, enter, may_pick, press, say
from tests.browser.worker import arrive, at_picture, give_up
from tests.searching import files_with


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
    expect(page.get_by_text("The study keeps your answers")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    assert_accessible(page)
    assert site.query(latest) != key
    assert len(answers()) == 1


def test_enter_ticks_the_box_and_then_withdraws_with_erasure(new_page, plain_link, answers):
    page = arrive(new_page(), plain_link)
    give_up(page)
    at_picture(page, 2)
    press(page, "Help")
    press(page, "Withdraw")
    box = page.get_by_label("Erase my answers")
    box.press("Enter")
    expect(box).to_be_checked()
    assert len(answers()) == 1
    box.press("Enter")
    expect(page.get_by_text("Your answers have been erased.")).to_be_visible()
    assert answers() == []


def test_the_question_stays_open_while_the_game_goes_on(new_page, site):
    link = site.open_game(name="leaving", dataset="blocks", lobby_seconds=600, idle_seconds=120)
    speaker, listener = by_role(*(enter(new_page(reduced_motion="reduce"), link) for _ in range(2)))
    say(speaker, "zyzzyva")
    may_pick(listener)
    press(listener, "I can\N{RIGHT SINGLE QUOTATION MARK}t find it")
    press(speaker, "Next round")
    press(speaker, "Help")
    press(speaker, "Withdraw")
    speaker.get_by_label("Erase my descriptions").check()
    press(listener, "Next round")
    expect(speaker.locator("body")).to_have_attribute("data-phase", "round")
    expect(speaker.get_by_label("Erase my descriptions")).to_be_checked()
    speaker.keyboard.press("Enter")
    expect(speaker.get_by_text("Your descriptions have been erased.")).to_be_visible()
    assert files_with(["zyzzyva"], site.home) == []
