"""Debian's Firefox ESR and WebKitGTK, which Playwright cannot drive, behind the few calls that it has too.

Input goes through WebDriver's actions, so pages get real events. Whatever a browser asks of anything but
127.0.0.1 goes to a proxy of the test's own, which refuses it.
"""

import base64
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from io import BytesIO

import pytest
from PIL import ImageGrab
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.remote_connection import RemoteConnection
from websockets.sync.client import connect

KEYS = {"Enter": Keys.RETURN, "Tab": Keys.TAB, "Backspace": Keys.BACKSPACE, "ArrowRight": Keys.ARROW_RIGHT}
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.proxy.type": 1,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}


def until(look, what):
    """The first true thing that `look` gives."""
    deadline = time.monotonic() + 30
    while not (seen := look()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.05)
    return seen


class Window:
    """A subclass has `goto`, `evaluate`, `screenshot` and `perform`. This is its own mouse and keyboard."""

    mouse = keyboard = property(lambda self: self)

    def _point(self, *actions):
        self.perform({"type": "pointer", "id": "mouse", "actions": actions})

    def move(self, x, y, steps=1):
        self._point({"type": "pointerMove", "x": round(x), "y": round(y), "duration": 20 * (steps - 1)})

    def down(self):
        self._point({"type": "pointerDown", "button": 0})

    def up(self):
        self._point({"type": "pointerUp", "button": 0})

    def click(self, x, y):
        self.move(x, y)
        self._point({"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def type(self, text):
        strokes = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.perform({"type": "key", "id": "keyboard", "actions": strokes})

    def press(self, key):
        self.type(KEYS.get(key, key))


class Firefox(Window):
    """Over WebDriver BiDi, which Firefox speaks without a driver."""

    def __init__(self, line):
        self.line, self.numbers = line, itertools.count()
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("browsingContext.setViewport", context=self.tab, viewport={"width": 1366, "height": 768})

    def call(self, method, **params):
        self.line.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        reply = json.loads(self.line.recv(timeout=60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, script):
        asked = {"expression": f"JSON.stringify(({script}) ?? null)", "target": {"context": self.tab}}
        reply = self.call("script.evaluate", awaitPromise=False, **asked)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def screenshot(self, **_):
        return base64.b64decode(self.call("browsingContext.captureScreenshot", context=self.tab)["data"])

    def perform(self, source):
        self.call("input.performActions", context=self.tab, actions=[source])


class WebKit(Window):
    """Its window keeps its first size, 1024 by 768, since no window manager runs."""

    def __init__(self, driver, display):
        self.driver, self.display = driver, display

    def goto(self, url):
        self.driver.get(url)

    def evaluate(self, script):
        return self.driver.execute_script(f"return ({script})")

    def screenshot(self, **_):
        """From the X server, because the driver does not answer when it is asked for one."""
        width, height, foot = self.evaluate("[innerWidth, innerHeight, outerHeight]")
        ImageGrab.grab((0, foot - height, width, foot), xdisplay=self.display).save(png := BytesIO(), "PNG")
        return png.getvalue()

    def perform(self, source):
        self.driver.execute(Command.W3C_ACTIONS, {"actions": [source]})


@contextmanager
def running(home, program, *words, **environment):
    """Yields a function that reads the program's output so far. Its children end with it."""
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not on PATH")
    log = home / f"{program}.log"
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"} | environment
    with log.open("w") as out:
        process = subprocess.Popen([program, *words], env=env, stdout=out, stderr=out, start_new_session=True)
    try:
        yield log.read_text
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextmanager
def firefox(home, proxy):
    host, port = proxy.split(":")
    preferences = dict(QUIET_FIREFOX)
    for scheme in ("http", "ssl"):
        preferences |= {f"network.proxy.{scheme}": host, f"network.proxy.{scheme}_port": int(port)}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (home / "user.js").write_text("".join(lines))
    words = ["--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0"]
    with running(home, "firefox-esr", *words, MOZ_CRASHREPORTER_DISABLE="1") as output:
        address = until(lambda: re.search(r"ws://127\.0\.0\.1:\d+", output()), "Firefox")[0]
        with connect(f"{address}/session", proxy=None, max_size=None) as line:
            yield Firefox(line)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def webkit(home, proxy):
    """Selenium is given a driver that is running, so its Manager, which downloads, is never called."""
    options, port = webdriver.WebKitGTKOptions(), free_port()
    through = {"httpProxy": proxy, "sslProxy": proxy, "noProxy": ["127.0.0.1"]}
    options.set_capability("proxy", {"proxyType": "manual"} | through)
    address = f"http://127.0.0.1:{port}"
    direct = ClientConfig(address, proxy=webdriver.Proxy({"proxyType": "DIRECT"}), timeout=30)
    with running(
        home, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"
    ) as output:
        display = until(lambda: re.search(r"^\d+$", output(), re.MULTILINE), "Xvfb")[0]
        screen = {"DISPLAY": f":{display}", "NO_AT_BRIDGE": "1", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        with running(home, "WebKitWebDriver", "--host=127.0.0.1", f"--port={port}", **screen):
            until(lambda: listens(port), "WebKitWebDriver")
            with webdriver.Remote(RemoteConnection(client_config=direct), options=options) as driver:
                yield WebKit(driver, screen["DISPLAY"])
