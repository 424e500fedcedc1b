"""The game on a small phone with a poor connection."""

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, assert_accessible, assert_in_view
from tests.browser.player import at_stage, by_role, enter, expect_verdict, press
from tests.browser.test_game import STILL

TEXT = (
    "the rather large wooden block with the smooth bright surface "
    "standing somewhat below the middle of the picture"
)
UPRIGHT, SIDEWAYS = {"width": 360, "height": 560}, {"width": 667, "height": 300}


def assert_whole(page, selector):
    """Whichever way the phone is held, none of the text is scrolled away, and nothing lies over the clock."""
    for size in (UPRIGHT, SIDEWAYS):
        page.set_viewport_size(size)
        page.wait_for_function(
            f"() => document.body.classList.contains('cramped') === {size['height']} < 450"
        )
        box = page.locator(selector)
        assert_in_view(box)
        assert box.evaluate("e => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth")
        if banner := page.locator("#trouble").bounding_box():
            assert banner["y"] + banner["height"] <= page.locator(".clock").bounding_box()["y"]


def test_a_long_text_that_is_sent_offline_is_kept_and_shown_whole_to_who_waited(new_page, site):
    rules = {"targets": 1, "expressions": 1, "away_seconds": 1, "lobby_seconds": 600, "idle_seconds": 600}
    link = site.open_game(name="small", dataset="blocks", **rules)
    spare = enter(new_page(PHONE, **STILL), link)
    press(spare, "Pause")
    speaker, listener = by_role(*(enter(new_page(PHONE, **STILL), link) for _ in range(2)))
    press(spare, "Play")
    expect(spare.get_by_role("heading", name="Waiting for a round to come free")).to_be_visible()
    assert_accessible(spare)
    press(spare, "Pause")

    speaker.get_by_role("textbox").fill(TEXT)
    speaker.context.set_offline(True)
    expect(speaker.locator("#trouble")).to_be_visible()
    expect(speaker.locator(".echo")).to_have_text(TEXT)
    assert_whole(speaker, ".echo")
    speaker.keyboard.press("Enter")
    expect_verdict("Round ended early", listener)
    speaker.context.set_offline(False)
    expect_verdict("Description saved", speaker)

    press(spare, "Play")
    at_stage(spare, "listening")
    expect(spare.locator(".said")).to_have_text(TEXT)
    spare.context.set_offline(True)
    expect(spare.locator("#trouble")).to_be_visible()
    assert_whole(spare, ".bubble")
