"""Refreshes, lost connections and stray presses lose no answer and invent none."""

import time
from html import escape

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import BLOCK_STORAGE, assert_accessible, assert_in_view
from tests.browser.worker import (
    arrive,
    assert_box,
    at_picture,
    button,
    drag,
    give_up,
    on_screen,
    ready,
    welcome,
)
from tests.loopback import serving

BOX = [100, 100, 200, 150]


def draw(page):
    drag(page, *on_screen(page, (100, 100), (300, 250)))


def lose_reply(route):
    route.fetch()
    route.abort()


def count_workers(site):
    return site.query("select count(*) from studies_worker")[0][0]


def test_a_refresh_keeps_the_work_in_hand_even_with_storage_blocked(new_page, rated_link, answers):
    page = new_page()
    page.add_init_script(BLOCK_STORAGE)
    page.goto(rated_link)
    welcome(page)
    at_picture(page, 1)
    shown = time.monotonic()
    draw(page)
    page.wait_for_timeout(800)
    before_refresh = time.monotonic() - shown
    page.reload()
    at_picture(page, 1)
    page.keyboard.press("Enter")
    ready(page, ".rate")
    page.keyboard.type("12")
    page.reload()
    ready(page, ".rate")
    page.keyboard.type("31\n")
    at_picture(page, 2)

    located, rated = answers()
    assert_box(located, BOX, within=1)
    assert located["seconds"] > before_refresh
    assert list(rated["ratings"].values()) == [1, 2, 3, 1]
    assert page.url == rated_link


def test_a_new_tab_resumes_and_the_old_one_cannot_answer_twice(new_page, plain_link, answers):
    old = arrive(new_page(), plain_link)
    new = old.context.new_page()
    new.goto(plain_link)
    at_picture(new, 1)
    give_up(new)
    at_picture(new, 2)
    draw(old)
    old.keyboard.press("Enter")
    at_picture(old, 2)
    assert [answer["box"] for answer in answers()] == [None]


def test_the_page_works_in_another_sites_frame(new_page, rated_link, answers):
    page = new_page()
    page.add_init_script(BLOCK_STORAGE)
    framing = f'<iframe src="{escape(rated_link)}" width="1000" height="600"></iframe>'.encode()
    with serving(lambda *_: (200, {"Content-Type": "text/html"}, framing)) as elsewhere:
        page.goto(elsewhere.replace("127.0.0.1", "localhost"))
    frame = page.frames[1]
    welcome(frame)
    for position in (1, 2):
        at_picture(frame, position)
        give_up(page)
        ready(frame, ".rate")
        page.keyboard.type("3331\n")
    ready(frame, ".code")
    button(frame, "Copy code").click()
    expect(frame.get_by_text("Copied.")).to_be_visible()
    assert len(answers()) == 4


def test_an_answer_waits_out_failures_and_a_refresh_off_the_clock(new_page, plain_link, answers):
    began = time.monotonic()
    page = arrive(new_page(), plain_link)
    trouble = page.get_by_text("Your answer is kept")
    draw(page)
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    confirmed = time.monotonic()
    assert_in_view(trouble)
    assert_in_view(page.locator(".send"))
    assert_accessible(page)

    page.route("**/api/answer/", lambda route: route.fulfill(status=502, body="Bad gateway"))
    page.context.set_offline(False)
    page.reload()
    expect(trouble).to_be_visible()
    assert answers() == []

    page.unroute("**/api/answer/")
    page.route("**/api/answer/", lose_reply, times=1)
    at_picture(page, 2)
    expect(trouble).to_be_hidden()
    [answer] = answers()
    assert_box(answer, BOX, within=1)
    assert 0.3 < answer["seconds"] < confirmed - began


def test_the_clock_stops_behind_the_help(new_page, plain_link, answers):
    began = time.monotonic()
    page = arrive(new_page(), plain_link)
    button(page, "Help").click()
    opened = time.monotonic()
    assert_accessible(page)
    page.wait_for_timeout(1500)
    reading = time.monotonic() - opened
    button(page, "Back to the picture").click()
    expect(page.get_by_role("application")).to_be_focused()
    give_up(page)
    confirmed = time.monotonic()
    at_picture(page, 2)
    assert answers()[0]["seconds"] < confirmed - began - reading


def test_a_lost_reply_to_joining_makes_one_worker(new_page, site, plain_link):
    before = count_workers(site)
    page = new_page()
    page.route("**/api/join/", lose_reply)
    page.goto(plain_link)
    welcome(page)
    expect(page.get_by_text("No connection")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    at_picture(page, 1)
    assert count_workers(site) == before + 1


def test_the_next_picture_is_loaded_ahead_and_a_failed_one_is_waited_for(new_page, plain_link):
    page = new_page()
    with page.expect_response("**/api/join/") as joined:
        arrive(page, plain_link)
    page.wait_for_function(
        "url => performance.getEntriesByType('resource').some(entry => entry.name.endsWith(url))",
        arg=joined.value.json()["step"]["preload"],
    )
    page.route("**/api/picture/*", lambda route: route.abort())
    for position in (1, 2):
        at_picture(page, position)
        give_up(page)
    expect(page.get_by_text("The picture did not load")).to_be_visible()
    expect(page.locator(".waiting")).to_be_visible()
    expect(page.locator(".step")).to_have_count(0)
    page.unroute("**/api/picture/*")
    at_picture(page, 3)
    assert page.locator(".picture img").evaluate("image => image.naturalWidth") == 640


@pytest.mark.parametrize(("status", "error"), [(409, "step"), (400, "invalid")])
def test_a_refused_answer_is_explained_and_its_box_kept(new_page, plain_link, answers, status, error):
    page = arrive(new_page(), plain_link)
    refusal = {"error": error, "message": "That did not fit."}
    page.route("**/api/answer/", lambda route: route.fulfill(status=status, json=refusal), times=1)
    draw(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("That did not fit.")).to_be_visible()
    at_picture(page, 1)
    page.keyboard.press("Enter")
    at_picture(page, 2)
    assert_box(answers()[0], BOX, within=1)


def test_a_token_that_the_server_does_not_know_starts_over(new_page, plain_link):
    page = new_page()
    page.goto(plain_link)
    page.evaluate("history.replaceState({token: 'from-a-lost-database'}, '')")
    page.reload()
    expect(page.get_by_text("Please start again.")).to_be_visible()
    welcome(page)
    at_picture(page, 1)


def test_double_and_held_presses_stay_on_their_own_screen(new_page, site, rated_link, answers):
    page = new_page()
    before = count_workers(site)
    page.goto(rated_link)
    ready(page, "[value=agree]")
    button(page, "I agree").click()
    ready(page, "[value=start]")
    # The second half of a slow double click, landing where the new screen has its button.
    button(page, "Start").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator("main .example")).to_be_visible()
    assert count_workers(site) == before

    button(page, "Start").click()
    at_picture(page, 1)
    page.keyboard.press("n")
    page.keyboard.press("Enter")
    page.keyboard.down("Enter")
    ready(page, ".rate")
    for _ in range(5):
        page.keyboard.down("3")
    expect(page.locator("input:checked")).to_have_count(1)
    page.keyboard.type("221")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator(".rate:not([inert])")).to_be_visible()
    assert len(answers()) == 1

    button(page, "Next").dblclick(delay=60)
    at_picture(page, 2)
    expect(page.locator(".missing")).to_be_empty()
    assert len(answers()) == 2
