"""Being asked to wait, and being refused for good."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, assert_in_view
from tests.browser.player import enter
from tests.browser.worker import arrive, at_picture, give_up

BUSY = {"error": "busy", "message": "Many people are joining from your network."}


@pytest.mark.parametrize("kind", ["study", "game"])
def test_a_busy_door_is_explained_and_tried_again_no_sooner_than_it_asks(new_page, site, plain_link, kind):
    link = plain_link if kind == "study" else site.open_game(name="door", dataset="blocks")
    page, knocks = new_page(PHONE if kind == "study" else DESKTOP), []

    def door(route):
        knocks.append(time.monotonic())
        route.fulfill(status=429, json=BUSY, headers={"Retry-After": "1"}) if len(
            knocks
        ) == 1 else route.continue_()

    page.route("**/join/", door)
    enter(page, link)
    notice = page.locator("#trouble:not(.warning)")
    expect(notice).to_contain_text(f"{BUSY['message']} This page keeps trying by itself.")
    assert_in_view(notice)
    expect(page.locator(".step, #scores:not([hidden])")).to_be_visible()
    expect(notice).to_be_hidden()
    assert knocks[1] - knocks[0] >= 1


def test_an_answer_that_a_proxy_finds_too_large_is_asked_for_again(new_page, plain_link, answers):
    page = arrive(new_page(), plain_link)
    page.route("**/api/answer/", lambda route: route.fulfill(status=413, body="<h1>Too large</h1>"))
    give_up(page)
    expect(page.get_by_text("That was too much to send, so it was not saved.")).to_be_visible()
    at_picture(page, 1)
    assert answers() == []
