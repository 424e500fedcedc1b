import json
import math

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE
from tests.browser.worker import (
    arrive,
    assert_box,
    at_picture,
    button,
    drag,
    find_block,
    on_screen,
    ready,
    screenshot,
    show_step,
    swipe,
    touch,
)
from tests.samples import BOXES


def confirm(page, then):
    page.keyboard.press("Enter")
    at_picture(page, then)


@pytest.mark.parametrize(("device", "stroke"), [(DESKTOP, drag), (PHONE, swipe)], ids=["mouse", "touch"])
def test_a_box_is_drawn_moved_resized_and_cleared(new_page, plain_link, answers, device, stroke):
    page = arrive(new_page(device), plain_link)
    tap = page.touchscreen.tap if device is PHONE else page.mouse.click

    def stroke_between(*points):
        stroke(page, *on_screen(page, *points))

    stroke_between((300, 300), (100, 100))
    stroke_between((200, 200), (250, 220))
    stroke_between((350, 320), (450, 400))
    stroke_between((150, 250), (80, 280))
    tap(*on_screen(page, (600, 30))[0])
    confirm(page, 2)

    stroke_between((100, 100), (300, 300))
    button(page, "Clear").click()
    button(page, "Confirm").click()
    expect(page.get_by_text("Draw a box first")).to_be_visible()
    for point in on_screen(page, (500, 50), (200, 350)):
        tap(*point)
    confirm(page, 3)

    page.get_by_label("find it").check()
    stroke_between((400, 300), (648, 500))
    stroke_between((520, 390), (600, 450))
    confirm(page, 4)

    adjusted, from_two_corners, past_the_edge = answers()
    assert_box(adjusted, [80, 120, 370, 280], within=1.8)
    assert_box(from_two_corners, [200, 50, 300, 300], within=1.8)
    assert_box(past_the_edge, [400, 300, 240, 180], within=1.8)
    x, y, w, h = past_the_edge["box"]
    assert x + w <= 640
    assert y + h <= 480


def test_a_tap_straight_after_a_quick_stroke_is_not_lost(new_page, plain_link):
    page = arrive(new_page(PHONE), plain_link)
    clear = button(page, "Clear").bounding_box()
    for _ in range(3):
        swipe(page, *on_screen(page, (40, 60), (400, 400)))
        expect(button(page, "Clear")).to_be_enabled()
        page.touchscreen.tap(clear["x"] + 20, clear["y"] + 20)
        expect(button(page, "Clear")).to_be_disabled()


@pytest.mark.parametrize("ratio", [1, 2])
def test_the_box_is_exact_when_the_window_is_resized(new_page, plain_link, answers, ratio):
    page = arrive(new_page(device_scale_factor=ratio), plain_link)
    page.set_viewport_size({"width": 1013, "height": 611})
    corners, first_pixel = find_block(page, "red")
    drag(page, *corners)
    page.set_viewport_size({"width": 555, "height": 777})
    confirm(page, 2)

    corners, second_pixel = find_block(page, "blue")
    drag(page, corners[0], corners.mean(axis=0))
    page.set_viewport_size(DESKTOP["viewport"])
    drag(page, *on_screen(page, (490, 310), (580, 420)))
    confirm(page, 3)

    first, second = answers()
    assert_box(first, BOXES["red"], within=first_pixel / ratio)
    assert_box(second, BOXES["blue"], within=second_pixel / ratio)


def test_the_box_is_exact_under_browser_zoom(chromium, launch_options, tmp_path, plain_link, answers):
    zoom = 1.5
    (tmp_path / "Default").mkdir()
    preferences = {"partition": {"default_zoom_level": {"x": math.log(zoom, 1.2)}}}
    (tmp_path / "Default" / "Preferences").write_text(json.dumps(preferences))
    with chromium.launch_persistent_context(tmp_path, **launch_options, **DESKTOP) as context:
        page = arrive(context.pages[0], plain_link)
        assert page.evaluate("devicePixelRatio") == pytest.approx(zoom)
        corners, pixel = find_block(page, "blue")
        drag(page, *corners)
        confirm(page, 2)
    assert_box(answers()[0], BOXES["blue"], within=pixel / zoom)


def test_a_pinch_zooms_without_drawing_and_the_box_is_then_exact(new_page, plain_link, answers):
    page = arrive(new_page(PHONE), plain_link)
    [centre] = on_screen(page, (120, 160))
    # Only the last move zooms: Chromium multiplies any later one by the zoom so far.
    spread = [centre + np.array([[0, -gap], [0, gap]]) for gap in (40, 70, 130)]
    touch(page, spread[0][:1], *spread)
    scale = page.evaluate("visualViewport.scale")
    assert scale > 1.3
    assert page.evaluate("visualViewport.offsetTop") > 0
    expect(page.locator(".mark:visible")).to_have_count(0)

    corners, pixel = find_block(page, "red")
    swipe(page, *corners)
    confirm(page, 2)
    assert_box(answers()[0], BOXES["red"], within=pixel / scale)


def test_own_box_and_target_differ_in_grey_and_show_on_light_and_dark(new_page, rated_link):
    page = arrive(new_page(), rated_link)
    page.keyboard.type("n\n")
    ready(page, ".rate")
    # Both top edges run from the pale background across the dark blue block.
    show_step(page, box=[250, 250, 300, 40], target=[250, 350, 300, 40])
    grey = screenshot(page) @ [0.299, 0.587, 0.114]
    for y, is_dashed in ((250, False), (350, True)):
        for x in (260, 430):
            (left, top), (right, _) = on_screen(page, (x, y), (x + 100, y)).round().astype(int)
            band = grey[top - 3 : top + 4, left:right]
            assert band.min() < 40
            assert band.max() > 200
            assert (np.ptp(band, axis=1).max() > 150) == is_dashed
