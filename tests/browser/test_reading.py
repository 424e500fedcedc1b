"""Descriptions are seen whole, the picture can be judged, and labels keep their words."""

import pytest
from playwright.sync_api import expect

from evalsite.studies.tasks import TASKS
from tests import samples
from tests.browser import player
from tests.browser.chromium import LAPTOP, SMALL_PHONE, SMALL_SIDEWAYS, assert_accessible, assert_in_view
from tests.browser.tasks import ESSAY, RECIPES, ROOMY, keys, named_colour
from tests.browser.test_game import STILL
from tests.browser.worker import arrive, button, drag, find_block, give_up, ready, show_step

ENDLESS = "\n\n".join([ESSAY.format("red")] * 4)
BROKEN_WORDS = """labels => labels.flatMap(({firstChild: text}) =>
  [...text.data.matchAll(/[^\\s-]+/g)].filter(word => {
    const range = new Range();
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    const rect = range.getBoundingClientRect();
    const box = text.parentNode.closest("label").getBoundingClientRect();
    return range.getClientRects().length > 1 || rect.left < box.left || rect.right > box.right;
}).map(String))"""


def assert_essays_whole(page):
    essays = page.locator("[data-description]", has_text="in question").all()
    assert essays
    for essay in essays:
        assert essay.inner_text().removesuffix(" Truly.") in (ESSAY.format("red"), ESSAY.format("blue"))
        expect(essay).to_be_in_viewport(ratio=1)
    expect(button(page, "Read on")).to_have_count(0)
    assert_in_view(page.locator(".send"))


def read_on(page):
    """Presses the cue until it goes, and counts the presses."""
    for presses in range(200):
        if not page.locator(".read-on").count():
            return presses
        page.locator(".read-on button").dispatch_event("click")
    raise AssertionError("The cue never goes")


@pytest.mark.parametrize("task", TASKS)
def test_87_words_are_all_visible_on_a_laptop_with_their_line_breaks(new_page, task_link, task):
    assert len(ESSAY.split()) == 87
    page = arrive(new_page(LAPTOP), task_link(task))
    assert_essays_whole(page)
    keys(page, *RECIPES[task].keys, "Enter")
    ready(page, ":is(.rate, .code)")
    if page.locator(".step:not([inert])").count():
        assert_essays_whole(page)


@pytest.mark.parametrize("task", TASKS)
def test_a_text_that_cannot_fit_has_a_cue_and_holds_the_answer_back(new_page, task_link, answers, task):
    page = arrive(new_page(SMALL_PHONE), task_link(task))
    show_step(page, text=ENDLESS, texts=[ENDLESS] * page.locator("[data-description]").count())
    ready(page, ".step")
    assert_in_view(button(page, "Read on"))
    assert_accessible(page)
    keys(page, *RECIPES[task].keys, "Enter")
    expect(page.get_by_text("Please read to the end first.")).to_be_visible()
    assert answers() == []
    button(page, "Read on").tap()
    assert read_on(page) > 2
    expect(page.get_by_text("Please read to the end first.")).to_be_hidden()
    with page.expect_response("**/api/answer/"):
        page.locator(".send").tap()
    assert len(answers()) == 1


def test_feedback_waits_too_and_scrolling_counts_as_reading(new_page, site):
    page = arrive(
        new_page(SMALL_SIDEWAYS), site.open_study(name="fed", practice=1, batch=1, **ROOMY | {"targets": 4})
    )
    give_up(page)
    ready(page, ".feedback")
    show_step(page, text=ENDLESS)
    ready(page, ".feedback")
    keys(page, "Enter")
    expect(page.get_by_text("Please read to the end first.")).to_be_visible()
    page.locator(".prompt").press("End")
    expect(button(page, "Read on")).to_have_count(0)
    keys(page, "Enter")
    ready(page, ".locate")


def test_a_listener_in_the_game_reads_to_the_end_before_picking(new_page, site):
    rows = samples.set_rows([ESSAY], pictures=8)
    site.run("import_outputs", "blocks", "essays", samples.write_outputs(site.home / "essays.json", rows))
    rules = {"systems": ["essays"], "expressions": 0, "live": False, "practice": 0}
    link = site.open_game(name="essays", dataset="blocks", **rules)
    page = player.enter(new_page(SMALL_PHONE, **STILL), link)
    player.may_pick(page)
    colour = named_colour(page, ".said")
    assert page.locator(".said").inner_text() == ESSAY.format(colour)
    assert_in_view(button(page, "Read on"))
    player.pick(page, colour)
    expect(page.locator(".marker.click")).to_have_count(0)
    read_on(page)
    player.pick(page, colour)
    player.expect_verdict("Found it!", page)


def test_a_small_phone_enlarges_the_picture_and_no_label_covers_it(new_page, rated_link):
    page = arrive(new_page(SMALL_PHONE), rated_link)
    drag(page, *find_block(page, "red")[0])
    keys(page, "Enter")
    ready(page, ".rate")
    small = page.locator(".picture").bounding_box()
    assert small["width"] > 200
    for label in ("Your box", "Intended object"):
        assert_in_view(page.get_by_text(label, exact=True))
        assert page.get_by_text(label, exact=True).bounding_box()["y"] >= small["y"] + small["height"]
    middle = (small["x"] + small["width"] / 2, small["y"] + small["height"] / 2)
    page.touchscreen.tap(*middle)
    assert page.locator(".picture").bounding_box()["width"] > 340
    assert_accessible(page)
    page.touchscreen.tap(*middle)
    assert page.locator(".picture").bounding_box() == small


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_labels_of_a_scale_keep_their_words_whole(new_page, task_link, language):
    page = arrive(new_page(SMALL_SIDEWAYS), task_link("locate", language=language))
    show_step(page, text="red block")
    ready(page, ".locate")
    give_up(page)
    ready(page, ".rate")
    for device in (SMALL_SIDEWAYS, SMALL_PHONE, LAPTOP):
        page.set_viewport_size(device["viewport"])
        for size in (16, 20, 24, 32):
            page.evaluate("size => document.documentElement.style.fontSize = `${size}px`", size)
            assert page.locator(".choice span").evaluate_all(BROKEN_WORDS) == [], (device, size)
