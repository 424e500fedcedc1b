"""The rate-set task. Stored verdicts are checked against the texts that stood beside them on screen."""

import json

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.chromium import DESKTOP, PHONE, assert_accessible, assert_in_view
from tests.browser.conftest import ROOMY
from tests.browser.worker import arrive, at_picture, button, find_block, ready, show_step

WORDINGS = ["the {} one", "a block", "{} block on the left of the other block", "some shape", "{} thing"]
MARKUP = "<b>bold</b> &amp;"


@pytest.fixture(scope="module")
def link(site):
    outputs = samples.write_outputs(site.home / "sets.json", samples.set_rows(WORDINGS, pictures=8))
    site.run("import_outputs", "blocks", "varied", outputs)
    return site.open_study(name="sets", task="rate-set", batch=2, **ROOMY | {"systems": ["varied"]})


def texts_on(page):
    return page.locator(".member .statement").all_inner_texts()


def assert_stored(site, shown, verdicts, diversity):
    [(texts, data)] = site.query(
        "select texts, data from studies_answer a join studies_trial t on t.id = trial_id "
        "join studies_stimulus s on s.id = stimulus_id order by a.id desc limit 1"
    )
    texts, data = json.loads(texts), json.loads(data)
    assert dict(zip(texts, data["unambiguous"], strict=True)) == dict(zip(shown, verdicts, strict=True))
    assert [texts[index] for index in data["order"]] == shown
    assert data["diversity"] == diversity


@pytest.mark.parametrize(("device", "press"), [(DESKTOP, "click"), (PHONE, "tap")], ids=["mouse", "touch"])
def test_a_set_is_rated_on_one_light_accessible_screen(new_page, site, link, device, press):
    page, requests = new_page(device), []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(link)
    for name in ("agree", "start"):
        ready(page, f"[value={name}]")
        assert_in_view(page.locator(f"[value={name}]"))
        if name == "start":
            assert_accessible(page)
        getattr(page.locator(f"[value={name}]"), press)()
    at_picture(page, 1, ".rate-set")
    shown, verdicts = texts_on(page), [True, False, False, True, False]
    corners, _ = find_block(page, "red" if "red thing" in shown else "blue")
    mark = page.locator(".mark.target").bounding_box()
    assert [mark["x"], mark["y"], mark["x"] + mark["width"], mark["y"] + mark["height"]] == pytest.approx(
        list(corners.flat), abs=4
    )
    assert page.locator(".picture").bounding_box()["width"] > 0.6 * device["viewport"]["width"]
    for part in page.locator("fieldset, .picture, .send").all():
        assert_in_view(part)
    for text, verdict in zip(shown, verdicts, strict=True):
        getattr(page.get_by_role("group", name=text).get_by_label("Yes" if verdict else "No"), press)()
    getattr(button(page, "Next"), press)()
    expect(page.get_by_text("Please answer question 6.")).to_be_visible()
    getattr(page.get_by_label("Quite different"), press)()
    assert_accessible(page)
    assert sum("/api/answer/" in request.url for request in requests) == 0
    assert (
        sum(request.resource_type == "image" and "/static/" not in request.url for request in requests) == 2
    )
    assert sum(len(r.response().body()) for r in requests if r.resource_type != "image") < 100_000
    getattr(button(page, "Next"), press)()
    at_picture(page, 2, ".rate-set")
    assert_stored(site, shown, verdicts, 4)


def test_a_set_is_rated_by_keyboard_across_a_refresh_and_a_lost_connection(new_page, site, link):
    page = arrive(new_page(), link)
    shown = texts_on(page)
    for key in ("2", "2", "Backspace", "1", "5", "1"):
        page.keyboard.press(key)
    page.reload()
    ready(page, ".rate-set")
    assert texts_on(page) == shown
    page.route("**/api/answer/", lambda route: route.abort(), times=1)
    for key in ("2", "2", "5", "Enter"):
        page.keyboard.press(key)
    at_picture(page, 2, ".rate-set")
    assert_stored(site, shown, [False, True, True, False, False], 5)
    shown = texts_on(page)
    for key in (*"111121", "Enter"):
        page.keyboard.press(key)
    ready(page, ".code")
    assert_stored(site, shown, [True, True, True, True, False], 1)


def test_a_phone_fits_a_tall_picture_and_only_long_texts_scroll(new_page, link):
    page = arrive(new_page(PHONE), link)
    url = page.locator(".picture img").get_attribute("src")
    tall = {"url": url, "width": 427, "height": 640}
    show_step(
        page, image=tall, target=[0, 0, 427, 640], texts=["woman in blue dress on the far left side"] * 5
    )
    for part in page.locator("fieldset, .picture, .send").all():
        assert_in_view(part)
    assert page.locator(".picture").bounding_box()["height"] > 0.35 * PHONE["viewport"]["height"]
    show_step(page, texts=[MARKUP, "", "x" * 90, *["the man second from the left in a red jacket " * 3] * 6])
    ready(page, ".rate-set")
    assert texts_on(page)[:2] == [MARKUP, "No description was given."]
    for key in "1" * 9:
        page.keyboard.press(key)
    for part in (page.locator("fieldset").last, page.locator(".picture"), button(page, "Next")):
        assert_in_view(part)
    assert_accessible(page)
