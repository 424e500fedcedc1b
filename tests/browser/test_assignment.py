"""A whole assignment with each input device."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, assert_accessible, assert_in_view
from tests.browser.worker import (
    arrive,
    assert_box,
    at_picture,
    button,
    described,
    drag,
    find_block,
    ready,
    swipe,
)
from tests.samples import BOXES

LABELS = ["Strongly agree", "Strongly disagree", "Neutral", "No"]
RATINGS = {"grammaticality": 5, "main_aspects": 1, "correctness": 3, "naturalness": 0}


def last_code(site):
    return site.query("select code from studies_assignment order by id")[-1][0]


@pytest.mark.parametrize(
    ("device", "stroke", "press"),
    [(DESKTOP, drag, lambda it: it.click()), (PHONE, swipe, lambda it: it.tap())],
    ids=["mouse", "touch"],
)
def test_an_assignment_is_completed_on_one_light_accessible_page(
    new_page, site, rated_link, answers, device, stroke, press
):
    page = new_page(device, permissions=["clipboard-read", "clipboard-write"])
    requests = []
    page.on("requestfinished", lambda request: requests.append(request))

    def go_on(name):
        ready(page, "> *")
        assert_in_view(button(page, name))
        assert_accessible(page)
        press(button(page, name))

    page.goto(rated_link)
    go_on("I agree")
    expect(page.locator("main .controls")).to_contain_text(
        "Pinch" if device is PHONE else "Arrows", use_inner_text=True
    )
    assert not any("/api/" in request.url for request in requests)
    go_on("Start")

    at_picture(page, 1)
    colour = described(page)
    corners, pixel = find_block(page, colour)
    stroke(page, *corners)
    go_on("Confirm")
    for position in (1, 2):
        ready(page, ".rate")
        expect(page.get_by_text("Intended object")).to_be_visible()
        expect(page.get_by_text("Your box", exact=True)).to_have_count(1 if position == 1 else 0)
        for question, label in zip(page.locator("fieldset").all(), LABELS, strict=True):
            assert_in_view(question)
            press(question.get_by_role("radio", name=label, exact=True))
        if position == 1:
            go_on("Next")
            at_picture(page, 2)
            press(page.get_by_label("find it"))
            press(button(page, "Confirm"))
    press(button(page, "Next"))

    ready(page, ".code")
    go_on("Copy code")
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == last_code(site)
    expect(button(page, "Do another set")).to_be_hidden()

    first, first_ratings, second, second_ratings = answers()
    assert_box(first, BOXES[colour], within=pixel)
    assert second["box"] is None
    assert first_ratings["ratings"] == second_ratings["ratings"] == RATINGS

    assert sum(request.is_navigation_request() for request in requests) == 1
    assert page.context.cookies() == []
    sizes = [request.sizes() for request in requests if "/api/picture/" not in request.url]
    assert sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) < 100_000


def test_an_assignment_is_completed_by_keyboard_alone(new_page, site, rated_link, answers):
    page = new_page()

    def keys(*names):
        for name in names:
            page.keyboard.press(name)

    page.goto(rated_link)
    ready(page, "[value=agree]")
    keys("Tab", "Tab", "Enter")
    ready(page, "[value=start]")
    keys("Tab", "Space")

    at_picture(page, 1)
    keys("ArrowUp", "Enter")
    expect(page.get_by_text("Move the box onto the object first.")).to_be_visible()
    keys("ArrowRight", "Delete", "Enter")
    expect(page.get_by_text("Draw a box first")).to_be_visible()
    keys("ArrowUp", "ArrowLeft", "ArrowLeft", "ArrowDown", "Shift+ArrowRight", "Shift+ArrowUp", "Enter")

    ready(page, ".rate")
    keys("4", "Backspace", "5", "9", "1", "Enter")
    expect(page.get_by_text("Please answer questions 3 and 4.")).to_be_visible()
    assert_accessible(page)
    keys("3", "2", "1", "Enter")

    at_picture(page, 2)
    keys("Tab", "Space", "Tab", "Enter")
    ready(page, ".rate")
    keys("Tab", "ArrowRight", "ArrowRight", "Tab", "Space", "Tab", "Space", "Tab", "Space", "Enter")
    expect(page.locator(".code")).to_have_text(last_code(site))

    first, first_ratings, second, second_ratings = answers()
    # From the middle quarter of 640 x 480, in steps of 6.4.
    assert_box(first, [240 - 12.8, 180 + 6.4, 160 + 6.4, 120 - 6.4], within=0.05)
    assert second["box"] is None
    assert first_ratings["ratings"] == RATINGS
    assert list(second_ratings["ratings"].values()) == [3, 1, 1, 1]


def finish_elsewhere(page, site):
    headers = {"Authorization": f"Bearer {page.evaluate('history.state.token')}"}
    step = page.request.get(f"{site.url}/api/step/", headers=headers).json()["step"]
    while step["kind"] != "done":
        body = {"step": step["id"], "answer": {"box": None}}
        step = page.request.post(f"{site.url}/api/answer/", headers=headers, data=body).json()["step"]


def test_a_second_assignment_keeps_the_first_code_on_show(new_page, site, plain_link):
    page = arrive(new_page(), plain_link)
    first_code = last_code(site)
    for assignment in (1, 2):
        at_picture(page, 1)
        finish_elsewhere(page, site)
        page.reload()
        ready(page, ".code")
        if assignment == 1:
            button(page, "Do another set").click()
    expect(page.locator(".code")).to_have_text(last_code(site))
    expect(page.locator(".earlier code")).to_have_text(first_code)
    assert first_code != last_code(site)
