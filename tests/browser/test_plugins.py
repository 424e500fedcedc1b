"""A real worker does the toy task, and answers the toy type of question, under `serve`."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.chromium import PHONE, assert_accessible
from tests.browser.worker import arrive, at_picture, button, give_up, ready, welcome
from tests.installation import prepared

SMALL = {"dataset": "blocks", "splits": ["testA"], "systems": ["human"], "judgments": 1, "quorum": 1}


@pytest.fixture(scope="module")
def toy_site(launch_options, tmp_path_factory):
    root = tmp_path_factory.mktemp("toys")
    with prepared(root / "home", PYTHONPATH=str(Path(__file__).parents[2])) as site:
        site.program = (sys.executable, "-m", "tests.toys.manage")
        site.run("import_dataset", "blocks", samples.write_unc(root, pictures=4))
        site.serve()
        yield site


def stored(site, kind):
    rows = site.query("select data from studies_answer where kind = ? order by id", kind)
    return [json.loads(data) for (data,) in rows]


def test_a_worker_does_a_toy_task(new_page, toy_site):
    page = new_page(PHONE)
    page.goto(toy_site.open_study(name="toy", task="fits", targets=2, practice=1, **SMALL))
    welcome(page)
    ready(page, ".fits")
    expect(page.locator(".mark.target")).to_be_visible()
    expect(page.locator(".number")).to_be_hidden()  # by the toy's own style sheet
    assert_accessible(page)
    button(page, "Next").tap()
    expect(page.get_by_text("Please answer question 1.")).to_be_visible()
    page.get_by_label("Yes").tap()
    button(page, "Next").tap()
    ready(page, ".feedback")
    expect(page.get_by_text("It was written about")).to_be_visible()
    button(page, "Start the real pictures").tap()
    for position, key in enumerate("21", start=1):
        at_picture(page, position, ".fits")
        page.keyboard.press(key)
        page.keyboard.press("Enter")
    expect(page.get_by_text("All done")).to_be_visible()
    assert stored(toy_site, "fits") == [{"fits": True}, {"fits": False}, {"fits": True}]


def test_a_worker_answers_a_toy_type_of_question_beside_a_scale(new_page, toy_site):
    tables = """
        [[questions]]
        name = "short"
        text = "It is short."
        [[questions]]
        name = "sure"
        text = "How sure are you?"
        type = "slider"
    """
    page = arrive(new_page(), toy_site.open_study(tables, name="mixed", targets=1, **SMALL))
    give_up(page)
    ready(page, ".rate")
    page.keyboard.press("4")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Please answer question 2.")).to_be_visible()
    page.get_by_role("slider").fill("70")
    page.reload()
    ready(page, ".rate.complete")
    button(page, "Next").click()
    expect(page.get_by_text("All done")).to_be_visible()
    assert stored(toy_site, "rate") == [{"ratings": {"short": 4, "sure": 70}}]
