"""What a worker does on the page. Places come from screenshots, never from the page's own arithmetic."""

import base64
import json
import secrets
import time
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.samples import BOXES, SIZE


def ready(page, selector):
    """Waits for a screen, and for the moment in which it ignores presses to pass."""
    screen = page.locator(f"main:not(.settling) {selector}:not([inert])")
    # Playwright's own wait soon looks only twice a second, and would miss that moment by as long again.
    deadline = time.monotonic() + 1
    while time.monotonic() < deadline:
        if screen.is_visible():
            return
        time.sleep(0.04)
    screen.wait_for()


def button(page, name):
    return page.get_by_role("button", name=name)


def welcome(page):
    for name in ("agree", "start"):
        ready(page, f"[value={name}]")
        page.locator(f"[value={name}]").click()


def arrive(page, link):
    """Straight to the first picture, as someone who has pressed Start before."""
    name = f"refstudy:{link.rsplit('/', 1)[1]}:nonce"
    page.add_init_script(f"localStorage.setItem('{name}', '{json.dumps(secrets.token_hex(16))}')")
    page.goto(link)
    ready(page, ".step")
    return page


def at_picture(page, position, kind=".locate"):
    expect(page.get_by_text(f"Picture {position} of")).to_be_visible()
    ready(page, kind)


def described(page):
    return "red" if "red" in page.locator(".description").inner_text() else "blue"


def screenshot(page):
    """In the screen's own pixels."""
    if page.evaluate("visualViewport.scale") == 1:
        png = page.screenshot(caret="initial")
    else:
        # Playwright crops a pinched page wrongly.
        png = base64.b64decode(page.context.new_cdp_session(page).send("Page.captureScreenshot")["data"])
    return np.asarray(Image.open(BytesIO(png)).convert("RGB"), dtype=np.int16)


def find_block(page, colour):
    """The block's corners as input devices count them, and the picture's pixels to one of theirs."""
    pixels = screenshot(page)
    red, green, blue = pixels.transpose(2, 0, 1)
    # Green falls from 230 to 0 across a block's edge. The page's own blue and red hold some green.
    strong = red if colour == "red" else blue
    mask = (green < 115) & (strong > 150)
    core = (green < 20) & (strong > 230)
    row, column = (int(np.median(axis)) for axis in np.nonzero(core))
    left, right = _run_around(mask[row], column)
    top, bottom = _run_around(mask[:, column], row)
    density = pixels.shape[1] / page.evaluate("visualViewport.width")
    corners = np.array([[left, top], [right, bottom]]) / density
    return corners, BOXES[colour][2] / (corners[1, 0] - corners[0, 0])


def _run_around(line, index):
    return index - np.argmin(line[index::-1]) + 1, index + np.argmin(line[index:])


def on_screen(page, *points):
    """Where points of the picture are, for gestures whose test is not about accuracy."""
    frame = page.locator(".picture img").bounding_box()
    return np.array(points) * frame["width"] / SIZE[0] + [frame["x"], frame["y"]]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def touch(page, *frames):
    """Each frame lists where the fingers are. They lift after the last."""
    session = page.context.new_cdp_session(page)
    fingers = 0
    for frame in frames:
        points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(frame)]
        kind, fingers = "touchStart" if len(frame) > fingers else "touchMove", len(frame)
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def swipe(page, start, end):
    touch(page, [start], [(start + end) / 2], [end])


def edges(box):
    x, y, w, h = box
    return [x, y, x + w, y + h]


def assert_box(answer, expected, within):
    assert edges(answer["box"]) == pytest.approx(edges(expected), abs=within)


def give_up(page):
    page.keyboard.press("n")
    page.keyboard.press("Enter")


def show_step(page, **changes):
    """Refreshes into the current step with some of its fields replaced."""

    def alter(route):
        route.fulfill(json={"step": route.fetch().json()["step"] | changes})

    page.route("**/api/step/", alter, times=1)
    page.reload()
    page.locator(".step, .card").first.wait_for()
