"""What a player does on the game's page. Places come from screenshots, never from the page's arithmetic."""

import json
import secrets

import numpy as np
from playwright.sync_api import expect

from tests.browser.worker import find_block, on_screen, ready, screenshot
from tests.samples import BOXES

OTHER = {"red": "blue", "blue": "red"}


class Line:
    """Stands between a page and its sockets, to record what passes and to lose some of it."""

    def __init__(self, page):
        self.received, self.sent, self.lose = [], [], None
        page.route_web_socket("**/ws/game/", self._connect)

    def _connect(self, socket):
        server = socket.connect_to_server()

        def up(frame):
            self.sent.append(json.loads(frame))
            if self.sent[-1]["type"] == self.lose:
                self.lose = None
                server.close()
                socket.close()
            else:
                server.send(frame)

        def down(frame):
            self.received.append(json.loads(frame))
            socket.send(frame)

        socket.on_message(up)
        server.on_message(down)


def enter(page, link):
    """Straight into the game, as someone who has pressed Play before."""
    name = f"refstudy:{link.rsplit('/', 1)[1]}:nonce"
    page.add_init_script(f"localStorage.setItem('{name}', '{json.dumps(secrets.token_hex(16))}')")
    page.goto(link)
    return page


def press(page, name):
    control = page.get_by_role("button", name=name, exact=True)
    control.wait_for()
    ready(page, "> *")
    (control.tap if is_touch(page) else control.click)()


def is_touch(page):
    return page.evaluate("navigator.maxTouchPoints > 0")


def at_stage(page, stage):
    ready(page, f".round[data-stage={stage}]")
    return page.locator(".round").get_attribute("data-role")


def by_role(*pages):
    """The speaker and the listener, once their round has begun."""
    roles = {at_stage(page, "speaking"): page for page in pages}
    return roles["speaker"], roles["listener"]


def centre(colour):
    x, y, w, h = BOXES[colour]
    return [x + w / 2, y + h / 2]


def lit_block(page):
    """The one block that is not dimmed, judged near a corner that no marker covers."""
    pixels = screenshot(page)
    density = pixels.shape[1] / page.evaluate("innerWidth")
    spots = on_screen(page, *([x + w / 4, y + h * 0.85] for x, y, w, h in BOXES.values())) * density
    [lit] = [name for name, (x, y) in zip(BOXES, spots, strict=True) if pixels[int(y), int(x)].max() > 240]
    return lit


def say(page, text):
    ready(page, ".compose")
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")


def may_pick(page):
    """Waits out the moment in which a press counts as meant for the screen before."""
    ready(page, ".aiming")
    page.wait_for_timeout(400)


def pick(page, colour):
    may_pick(page)
    corners, _ = find_block(page, colour)
    (page.touchscreen.tap if is_touch(page) else page.mouse.click)(*np.mean(corners, axis=0))


def expect_verdict(heading, *pages):
    for page in pages:
        expect(page.locator(".verdict h3")).to_have_text(heading)
