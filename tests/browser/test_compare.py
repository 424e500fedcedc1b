"""The compare task. A stored choice is checked against the text that was chosen on the screen."""

import json

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.chromium import SMALL_PHONE, assert_accessible, assert_in_view
from tests.browser.conftest import ROOMY
from tests.browser.worker import arrive, at_picture, button, ready


@pytest.fixture(scope="module")
def link(site):
    outputs = samples.write_outputs(
        site.home / "rival.json", samples.set_rows(["<b>{}</b> thing"], pictures=8)
    )
    site.run("import_outputs", "blocks", "rival", outputs)
    keys = ROOMY | {"systems": ["rival", "human"], "targets": 6}
    question = '[[questions]]\nname = "short"\ntext = "Is it short?"\nscale = "yes-no"'
    return site.open_study(question, name="pairs", task="compare", batch=2, practice=1, **keys)


def texts_on(page):
    return page.locator(".rival .statement").all_inner_texts()


def last_chosen(site):
    [(texts, data)] = site.query(
        "select texts, data from studies_answer a join studies_trial t on t.id = trial_id "
        "join studies_stimulus s on s.id = stimulus_id where kind = 'compare' order by a.id desc limit 1"
    )
    data = json.loads(data)
    return None if data["choice"] is None else json.loads(texts)[data["choice"] ^ data["first"]]


def test_a_choice_is_made_by_touch_on_a_small_light_accessible_page(new_page, site, link):
    page, requests = new_page(SMALL_PHONE), []
    page.on("requestfinished", lambda request: requests.append(request))
    arrive(page, link)
    assert sum(len(r.response().body()) for r in requests if r.resource_type != "image") < 100_000
    for part in page.locator(".rival, .picture, .send").all():
        assert_in_view(part)
    button(page, "Next").tap()
    expect(page.get_by_text("Choose a description, or say")).to_be_visible()
    shown = texts_on(page)
    page.locator(".rival").nth(1).tap()
    assert_accessible(page)
    button(page, "Next").tap()
    ready(page, ".feedback")
    assert last_chosen(site) == shown[1]
    assert page.locator(".shown-rival .statement").all_inner_texts() == shown
    assert_accessible(page)


def test_the_keyboard_chooses_across_a_refresh_and_each_text_is_then_asked_about(new_page, site, link):
    page = arrive(new_page(), link)
    for key in ("3", "Enter"):
        page.keyboard.press(key)
    ready(page, ".feedback")
    assert last_chosen(site) is None
    page.keyboard.press("Enter")
    at_picture(page, 1, ".compare")
    shown = texts_on(page)
    assert any(text.startswith("<b>") for text in shown)
    page.keyboard.press("1")
    page.reload()
    ready(page, ".compare")
    assert texts_on(page) == shown
    page.keyboard.press("Enter")
    for text in shown:
        expect(page.locator(".description")).to_have_text(text)
        ready(page, ".rate")
        for key in ("1", "Enter"):
            page.keyboard.press(key)
    at_picture(page, 2, ".compare")
    assert last_chosen(site) == shown[0]
