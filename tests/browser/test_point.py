"""Marking a place by mouse, finger and keyboard."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import TOUCH, assert_accessible, assert_in_view
from tests.browser.conftest import ROOMY
from tests.browser.worker import arrive, at_picture, button, find_block, ready, touch
from tests.samples import BOXES

SMALL_PHONE = {"viewport": {"width": 360, "height": 560}} | TOUCH
x, y, w, h = BOXES["red"]
MIDDLE = [x + w / 2, y + h / 2]


@pytest.fixture(scope="module")
def link(site):
    return site.open_study(name="clicks", task="point", batch=4, **ROOMY)


def test_mouse_and_keyboard_mark_a_place_or_give_a_reason(new_page, link, answers):
    page = arrive(new_page(), link)
    corners, scale = find_block(page, "red")
    page.mouse.click(*corners.mean(axis=0))
    assert_accessible(page)
    page.keyboard.press("Enter")
    at_picture(page, 2, ".point")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Move the mark onto the object first.")).to_be_visible()
    for key in ("Shift+ArrowLeft", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    at_picture(page, 3, ".point")
    for key in ("n", "s", "Enter"):
        page.keyboard.press(key)
    at_picture(page, 4, ".point")
    clicked, keyed, declined = answers()
    assert clicked["point"] == pytest.approx(MIDDLE, abs=2 * scale)
    assert keyed["point"] == pytest.approx([320 - 8 * 6.4, 240 - 6.4], abs=0.1)
    assert (declined["point"], declined["reason"]) == (None, "several")


def test_a_tap_marks_and_a_pinch_does_not(new_page, link, answers):
    page = arrive(new_page(SMALL_PHONE), link)
    corners, scale = find_block(page, "red")
    touch(page, [corners[0] + 5], [corners[0] + 5, corners[1]])
    expect(page.locator(".pin")).to_have_attribute("hidden", "")
    page.locator(".toggle", has_text="Nothing fits").tap()
    page.touchscreen.tap(*corners.mean(axis=0))
    assert_in_view(button(page, "Confirm"))
    button(page, "Confirm").tap()
    at_picture(page, 2, ".point")
    assert answers()[0]["point"] == pytest.approx(MIDDLE, abs=2 * scale)


def test_locate_offers_several_fit_on_a_small_phone(new_page, site, answers):
    link = site.open_study(name="several", several_fit=True, batch=2, **ROOMY)
    page = arrive(new_page(SMALL_PHONE), link)
    page.locator(".toggle", has_text="Several fit").tap()
    assert_accessible(page)
    assert_in_view(button(page, "Confirm"))
    button(page, "Confirm").tap()
    ready(page, ".rate")
    assert (answers()[0]["box"], answers()[0]["reason"]) == (None, "several")
