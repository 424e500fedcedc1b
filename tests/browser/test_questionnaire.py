"""The questionnaire on a phone and by keyboard."""

import json

import pytest
import tomli_w
from playwright.sync_api import expect

from tests.browser.chromium import TOUCH, assert_accessible, assert_in_view
from tests.browser.conftest import ROOMY
from tests.browser.worker import arrive, button, give_up, ready
from tests.studies.test_questionnaire import QUESTIONS


@pytest.fixture(scope="module")
def link(site):
    tables = tomli_w.dumps({"questionnaire": QUESTIONS})
    return site.open_study(tables, name="asking", batch=1, questions=[], comment=True, **ROOMY)


def at_questionnaire(page, link):
    give_up(arrive(page, link))
    ready(page, ".questionnaire")
    return page


def last_reply(site):
    [(answers, comment)] = site.query(
        "select answers, comment from studies_questionnairereply order by id desc limit 1"
    )
    return json.loads(answers), comment


def test_a_phone_answers_some_clears_one_and_keeps_them_over_a_refresh(site, link, new_page):
    page = at_questionnaire(new_page({"viewport": {"width": 360, "height": 560}} | TOUCH), link)
    code = page.locator(".questionnaire code").inner_text()
    assert_in_view(button(page, "Skip all"))
    for label in ("Yes", "Old", "Laptop"):
        page.locator(".questionnaire label", has_text=label).tap()
    assert_accessible(page)
    button(page, "Clear this answer").first.tap()
    page.locator("#comment").press_sequentially("1 line\nand 2")
    page.reload()
    ready(page, ".questionnaire")
    button(page, "Send and finish").tap()
    expect(page.locator(".code")).to_have_text(code)
    assert last_reply(site) == ({"age": 3, "devices": [2]}, "1 line\nand 2")


def test_a_stray_enter_sends_nothing_and_skipping_drops_what_was_chosen(site, link, new_page):
    page = at_questionnaire(new_page(), link)
    assert_in_view(button(page, "Skip all"))
    page.keyboard.press("Enter")
    page.keyboard.press("1")
    expect(page.get_by_role("radio", name="Yes")).to_be_checked()
    button(page, "Skip all").press("Enter")
    expect(page.get_by_text("All done")).to_be_visible()
    assert last_reply(site) == ({}, "")
