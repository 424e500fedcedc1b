"""A worker answers categories, free text and marked words, by keyboard alone and by touch."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import PHONE, assert_accessible
from tests.browser.worker import arrive, at_picture, button, give_up, ready, show_step

TABLES = """
    [[questions]]
    name = "kind"
    text = "What does it rely on most?"
    type = "choice"
    options = ["Colour", "Place", "Size"]
    [[questions]]
    name = "faults"
    text = "What is wrong with it?"
    type = "choices"
    options = ["It is untrue", "It fits several things", "It is too long"]
    [[questions]]
    name = "needless"
    text = "Which words are not needed?"
    type = "words"
    [[questions]]
    name = "remark"
    text = "Why?"
    type = "text"
    required = true
    max_length = 12
"""


@pytest.fixture(scope="module")
def link(site):
    design = {"dataset": "blocks", "splits": ["testA"], "systems": ["human"], "targets": 2}
    return site.open_study(TABLES, name="types", task="locate", **design)


def at_questions(page, link):
    give_up(arrive(page, link))
    ready(page, ".rate")
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def sent(page):
    with page.expect_request("**/api/answer/") as request:
        button(page, "Next").press("Enter")
    at_picture(page, 2)
    return request.value.post_data_json["answer"]["ratings"]


def test_by_keyboard_with_an_input_method_and_a_refresh(new_page, link):
    page = at_questions(new_page(), link)
    press(page, "2", "1", "2", "3", "2", "Enter", "ArrowRight", "Space", "Enter")
    expect(page.get_by_role("textbox")).to_be_focused()
    press(page, "1", "Enter", "0", "Backspace")
    method = page.context.new_cdp_session(page)
    method.send("Input.imeSetComposition", {"text": "hong", "selectionStart": 4, "selectionEnd": 4})
    method.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    method.send("Input.insertText", {"text": "红"})
    assert_accessible(page)
    page.reload()
    ready(page, ".rate.complete")
    assert sent(page) == {"kind": 2, "faults": [1, 3], "needless": [1], "remark": "1\n红"}


def test_by_touch_none_is_said_on_purpose_and_a_long_text_is_not_cut(new_page, link):
    page = at_questions(new_page(PHONE), link)
    page.get_by_label("Size").tap()
    page.get_by_role("textbox").fill("far more than twelve")
    expect(page.get_by_text("This is too long.")).to_be_visible()
    button(page, "Next").tap()
    expect(page.get_by_text("Please answer questions 2, 3, and 4.")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("It is untrue").tap()
    page.get_by_label("None of these").tap()
    page.get_by_label("None of the words").tap()
    page.locator(".word").first.tap()
    expect(page.get_by_label("None of the words")).not_to_be_checked()
    page.get_by_role("textbox").fill("😀" * 12)
    assert sent(page) == {"kind": 3, "faults": [], "needless": [0], "remark": "😀" * 12}


def test_words_of_both_directions_stand_in_reading_order_and_arrows_follow_it(new_page, link):
    page = at_questions(new_page(), link)
    words = {"words": ["سيارة", "Land", "Rover", "زرقاء"], "between": ["", " ", " ", " ", ""], "none": "None"}
    show_step(page, id="other", questions=[{"name": "needless", "text": "Which?", "type": "words"} | words])
    ready(page, ".rate")
    from_left = sorted(page.locator(".word").all(), key=lambda word: word.bounding_box()["x"])
    assert [word.inner_text() for word in from_left] == ["زرقاء", "Land", "Rover", "سيارة"]
    press(page, "ArrowLeft", "ArrowLeft", "Space")
    expect(page.get_by_role("checkbox", checked=True)).to_have_text("Land")
