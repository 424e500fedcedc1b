"""Real Chromium against a real server. One of each serves the whole folder."""

import json
import os
import shutil
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from tests import samples
from tests.browser.chromium import AXE, DESKTOP, QUIET
from tests.browser.tasks import ROOMY, import_systems, open_task
from tests.installation import prepared


@pytest.fixture(scope="package")
def launch_options():
    executable = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if executable is None:
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    if not AXE.exists():
        pytest.skip("axe-core is missing: run npm ci")
    return {"executable_path": executable, "args": QUIET}


# Not for the session: Django refuses queries while Playwright's event loop runs, and later tests make them.
@pytest.fixture(scope="package")
def chromium(launch_options):
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="package")
def browser(chromium, launch_options):
    with chromium.launch(**launch_options) as launched:
        yield launched


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile. A script error, policy breach or outside request fails the test."""
    contexts, faults = [], []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "http://localhost:")):
            faults.append(request.url)

    def note_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def make(device=DESKTOP, **options):
        contexts.append(context := browser.new_context(**(device | options)))
        context.set_default_timeout(15_000)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("request", note_request)
        context.on("console", note_message)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="package")
def site(launch_options, tmp_path_factory):
    """A running installation that holds the dataset `blocks` of tests/samples.py."""
    root = tmp_path_factory.mktemp("site")
    with prepared(root / "home") as made:
        made.run("import_dataset", "blocks", samples.write_unc(root, pictures=8))
        made.serve()
        yield made


@pytest.fixture(scope="package")
def rated_link(site):
    """The paper's protocol, two pictures to an assignment."""
    return site.open_study(name="rated", batch=2, **ROOMY)


@pytest.fixture(scope="package")
def plain_link(site):
    """Boxes alone, four pictures to an assignment, and a second assignment on offer."""
    return site.open_study(name="plain", batch=4, questions=[], assignments_per_worker=2, **ROOMY)


@pytest.fixture(scope="package")
def task_link(site):
    """Gives the link of a task's study of wordy systems, one picture to an assignment. It takes more keys."""
    import_systems(site)

    @cache
    def link(task, **more):
        return open_task(site, "-".join(["any", task, *map(str, more.values())]).lower(), task, **more)

    return link


@pytest.fixture
def answers(site):
    """Reads the answers that have been stored since the test began."""
    [(last,)] = site.query("select coalesce(max(id), 0) from studies_answer")

    def read():
        rows = site.query("select data, seconds from studies_answer where id > ? order by id", last)
        return [json.loads(data) | {"seconds": seconds} for data, seconds in rows]

    return read
