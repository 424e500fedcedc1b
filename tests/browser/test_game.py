"""The ReferIt game in real browsers. Each test is one long sitting, since a sitting is slow to set up."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import PHONE, assert_accessible, assert_in_view
from tests.browser.player import (
    OTHER,
    Line,
    at_stage,
    by_role,
    centre,
    enter,
    expect_verdict,
    lit_block,
    may_pick,
    pick,
    press,
    say,
)
from tests.browser.worker import button, on_screen, ready

MARKUP = "<img src=x onerror=alert(1)> <b>it</b> &amp;"
# Animations and dense screens cost much time without a graphics card.
STILL = {"reduced_motion": "reduce", "device_scale_factor": 1}


@pytest.fixture(scope="module")
def link(site):
    rules = {"rounds": 2, "banned": "refcoco+", "lobby_seconds": 600, "idle_seconds": 120, "away_seconds": 60}
    return site.open_game(name="slow", dataset="blocks", **rules)


def last_round(site):
    [(outcome, click, text)] = site.query(
        "select outcome, click, text from game_round r left join game_phrase p on p.id = r.phrase_id "
        "where ended_at is not null order by ended_at desc limit 1"
    )
    return outcome, click and json.loads(click), text


def test_two_players_get_through_a_banned_word_a_refresh_a_success_and_a_miss(new_page, site, link):
    phone, desktop = new_page(PHONE, **STILL), new_page(**STILL)
    line = Line(phone)
    phone.goto(link)
    press(phone, "I agree")
    assert_accessible(phone)
    press(phone, "Play")
    expect(phone.get_by_role("heading", name="Looking for a partner")).to_be_visible()
    assert_accessible(phone)
    enter(desktop, link)
    assert by_role(phone, desktop) == (desktop, phone)

    colour = lit_block(desktop)
    desktop.keyboard.type("on the left")
    expect(phone.get_by_text("is typing")).to_be_visible()
    desktop.keyboard.press("Enter")
    expect(desktop.get_by_role("alert").filter(has_text="without: left")).to_be_visible()
    expect(desktop.locator(".banned .used")).to_have_text("left")
    expect(desktop.get_by_text("11/120")).to_be_visible()
    assert_accessible(desktop)
    desktop.reload()
    expect(desktop.get_by_role("textbox")).to_have_value("on the left")

    # A finger that comes down before the words do has not chosen anything.
    finger = phone.context.new_cdp_session(phone)
    [(x, y)] = on_screen(phone, centre(OTHER[colour]))
    before = phone.locator(".picture").bounding_box()
    at_stage(desktop, "speaking")
    finger.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    say(desktop, MARKUP)
    expect(phone.locator(".said")).to_have_text(MARKUP)
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert phone.locator(".picture").bounding_box() == before
    assert_accessible(phone)
    assert {json.dumps(m["round"]["target"]) for m in line.received if m.get("round")} == {"null"}
    assert {m["type"] for m in line.received} <= {"state", "board", "typing", "pong"}
    expect(phone.locator(".picture > :not(img)")).to_have_count(0)

    line.lose = "click"
    pick(phone, colour)
    expect_verdict("Found it!", phone, desktop)
    assert [m["type"] for m in line.sent].count("click") == 2
    assert last_round(site) == ("success", pytest.approx(centre(colour), abs=3), MARKUP)
    [(points,)] = site.query(
        "select points from game_round where outcome = 'success' order by id desc limit 1"
    )
    for page in (phone, desktop):
        expect(page.locator("#points")).to_have_text(str(points))

    # Both acted, so the next round comes by itself, with the roles swapped.
    assert by_role(phone, desktop) == (phone, desktop)
    colour = lit_block(phone)
    phone.get_by_role("textbox").tap()
    phone.set_viewport_size({"width": 390, "height": 360})
    for part in (".picture", ".compose"):
        assert_in_view(phone.locator(part))
    assert phone.locator(".picture").bounding_box()["height"] > 180
    say(phone, "a block")
    phone.set_viewport_size(PHONE["viewport"])
    may_pick(desktop)
    desktop.mouse.move(*on_screen(desktop, [300, 100])[0])
    expect(phone.locator(".pointer")).to_be_visible()
    dot = phone.locator(".pointer").bounding_box()
    assert [dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2] == pytest.approx(
        on_screen(phone, [300, 100])[0], abs=2
    )
    pick(desktop, OTHER[colour])
    expect_verdict("Missed", phone, desktop)
    press(desktop, "Pause")
    assert lit_block(desktop) == colour
    assert last_round(site) == ("miss", pytest.approx(centre(OTHER[colour]), abs=3), "a block")
    assert_accessible(desktop)


def test_a_round_times_out_and_a_player_whose_partner_has_gone_plays_on(new_page, site):
    link = site.open_game(name="quick", dataset="blocks", round_seconds=2, away_seconds=1, lobby_seconds=600)
    phone, desktop = enter(new_page(PHONE, **STILL), link), enter(new_page(**STILL), link)
    expect_verdict("Time\u2019s up", phone, desktop)
    assert last_round(site) == ("timeout", None, None)
    expect(phone.locator(".advancing")).to_have_count(0)
    desktop.close()
    expect(phone.locator(".news")).to_contain_text("Your partner has left")
    assert_accessible(phone)
    press(phone, "Next round")
    expect(phone.locator(".partner")).to_contain_text("ecord")


def test_a_lone_player_earns_the_code_by_keyboard_and_keeps_it_to_the_end(new_page, site, link):
    page = new_page(**STILL, permissions=["clipboard-read"])
    enter(page, link)
    press(page, "Pause")
    ready(page, ".home")
    assert_accessible(page)
    press(page, "Play")
    press(page, "Play alone now")
    may_pick(page)
    expect(page.get_by_text("Your partner is a recording").first).to_be_visible()
    colour = "red" if "red" in page.locator(".said").inner_text().lower() else "blue"
    # From the picture's centre, Shift and an arrow move a tenth of its width.
    for key in ("Left", "Left", "Left", "Up") if colour == "red" else ("Right", "Right", "Down"):
        page.keyboard.press(f"Shift+Arrow{key}")
    page.keyboard.press("Enter")
    expect_verdict("Found it!", page)
    at_stage(page, "ended")
    page.keyboard.press("Enter")

    assert at_stage(page, "speaking") == "speaker"
    page.keyboard.type("a plain block")
    page.keyboard.press("Enter")
    expect_verdict("Description saved", page)
    expect(page.locator(".advancing")).to_have_count(0)
    [(code,)] = site.query("select code from game_player where finished_at is not null and credits = 2")
    expect(page.get_by_text(code)).to_be_visible()
    assert_accessible(page)
    button(page, "Copy code").click()
    assert page.evaluate("navigator.clipboard.readText()") == code
    page.keyboard.press("Escape")
    press(page, "Leaders")
    expect(page.locator("#leaders .yours")).to_contain_text("(you)")
    assert_accessible(page)
    page.keyboard.press("Escape")
    press(page, "Next round")
    may_pick(page)
    text = page.locator(".said").inner_text()

    tab = page.context.new_page()
    tab.goto(link)
    expect(tab.locator(".said")).to_have_text(text)
    expect(button(page, "Play here")).to_be_visible()
    assert_accessible(page)
    press(page, "Play here")
    expect(button(tab, "Play here")).to_be_visible()
    tab.close()

    may_pick(page)
    press(page, "Report")
    assert_accessible(page)
    press(page, "Cancel")
    assert site.query("select count(*) from game_complaint") == [(0,)]
    press(page, "Report")
    press(page, "Yes, report it")
    expect_verdict("Reported", page)
    assert site.query("select count(*) from game_complaint") == [(1,)]

    site.run("game", "close", "slow")
    page.reload()
    ready(page, ":is(.over, [data-stage=ended])")
    if page.locator(".round").count():
        press(page, "Next round")
    expect(page.get_by_role("heading", name="This game has ended")).to_be_visible()
    expect(page.locator("main").get_by_text(code)).to_be_visible()
    assert_accessible(page)

    page.evaluate("history.replaceState({token: 'from-another-site'}, '')")
    page.reload()
    expect(button(page, "I agree")).to_be_visible()
    expect(page.locator("#notice")).to_be_visible()
