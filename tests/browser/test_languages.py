"""Other languages on a phone, and typing with an input method."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, assert_accessible, assert_in_view
from tests.browser.conftest import ROOMY
from tests.browser.player import by_role, enter
from tests.browser.test_game import STILL
from tests.browser.worker import ready, welcome

PLURALS = """async () => {
    const { ngettext } = await import("/static/crowd/js/i18n.js");
    return [1, 2, 3, 11, 100, 1003].map((count) => ngettext("%(count)s point", "%(count)s points", count));
}"""
SAFARIS_ENTER = """input => input.dispatchEvent(
    new KeyboardEvent("keydown", { key: "Enter", keyCode: 229, bubbles: true, cancelable: true }))"""


def test_a_study_in_arabic(new_page, site):
    page = new_page(PHONE, locale="de-DE")
    page.goto(site.open_study(name="arabic", language="ar", batch=2, **ROOMY))
    welcome(page)
    ready(page, ".step")
    expect(page.locator("#position")).to_have_text("الصورة 1 من 2")
    assert re.findall("[A-Za-z]{2,}", page.locator(".actions").inner_text().replace("Enter", "")) == []
    assert_in_view(page.locator(".send"))
    assert_accessible(page)
    assert page.context.cookies() == []


def test_arabic_has_its_six_plural_forms(new_page, site):
    page = new_page()
    page.goto(site.open_game(name="plurals", dataset="blocks", language="ar"))
    assert page.evaluate(PLURALS) == ["نقطة واحدة", "نقطتان", "3 نقاط", "11 نقطة", "100 نقطة", "1,003 نقاط"]


def test_a_half_composed_text_is_not_sent(new_page, site):
    rules = {"lobby_seconds": 600, "idle_seconds": 600}
    link = site.open_game(name="chinese", dataset="blocks", language="zh", **rules)
    speaker, listener = by_role(*(enter(new_page(**STILL), link) for _ in range(2)))
    ready(speaker, ".compose")
    box, method = speaker.get_by_role("textbox"), speaker.context.new_cdp_session(speaker)
    box.fill("红色")
    method.send("Input.imeSetComposition", {"text": "fangk", "selectionStart": 5, "selectionEnd": 5})
    speaker.keyboard.press("Enter")
    speaker.locator(".compose button").click()
    expect(speaker.locator("#refusal")).to_contain_text("请先完成")
    method.send("Input.insertText", {"text": "方块"})
    assert box.evaluate(SAFARIS_ENTER) is False
    speaker.keyboard.press("Enter")
    expect(listener.locator(".said")).to_have_text("红色方块")
