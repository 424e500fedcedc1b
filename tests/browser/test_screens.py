"""Layout, wording that researchers supply, and the screens that turn people away."""

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, PHONE_SIDEWAYS, assert_accessible, assert_in_view
from tests.browser.worker import arrive, at_picture, button, give_up, ready, show_step, welcome

MARKUP = "<img src=x onerror=alert(1)> <b>bold</b> &amp;"
LONG = "the man second from the left in a red jacket " * 5
NINE = """
[[questions]]
name = "fluency"
text = "How <i>fluent</i> is it?"
scale = ["Incomprehensible", "Very poor", "Poor", "Weak", "Middling", "Fair", "Good", "Very good", "Flawless"]
"""


@pytest.mark.parametrize("device", [DESKTOP, PHONE, PHONE_SIDEWAYS], ids=["desktop", "phone", "sideways"])
def test_the_picture_fills_the_screen_and_leaves_the_button_in_view(new_page, rated_link, device):
    page = arrive(new_page(device), rated_link)
    screen = device["viewport"]
    # The share of the screen's width or height that the picture must span.
    for kind, share in (("locate", 0.74), ("rate", 0.33 if device is PHONE else 0.74)):
        for width, height, text in ((320, 240, "left man"), (427, 640, "left man"), (640, 427, LONG)):
            image = {"url": image_url(page), "width": width, "height": height}
            show_step(page, text=text, image=image, target=[0, 0, width, height])
            drawn = page.locator(".picture img").bounding_box()
            assert drawn["width"] / drawn["height"] == pytest.approx(width / height, rel=0.001)
            if text is not LONG:
                assert max(drawn[side] / screen[side] for side in screen) >= share - 0.01, (kind, drawn)
            assert_in_view(page.locator(".picture"))
            assert_in_view(page.locator(".send"))
        assert_accessible(page)
        if kind == "locate":
            ready(page, ".locate")
            give_up(page)
            ready(page, ".rate")


def image_url(page):
    return page.locator(".picture img").get_attribute("src")


def test_descriptions_and_notices_are_shown_as_text(new_page, plain_link):
    page = arrive(new_page(), plain_link)
    show_step(page, text=MARKUP, notice=MARKUP)
    expect(page.get_by_text(MARKUP, exact=True)).to_have_count(2)
    show_step(page, text="")
    expect(page.get_by_text("No description was given.")).to_be_visible()


def test_a_researchers_own_wording_fits_a_phone_and_a_full_study_says_so(new_page, site, answers):
    essay = "\n\n".join([MARKUP, *[LONG] * 8])
    design = {"dataset": "blocks", "splits": ["testA"], "systems": ["human"], "targets": 1, "batch": 1}
    wording = {"title": MARKUP, "consent": essay, "instructions": essay, "reveal_target": False}
    link = site.open_study(NINE, name="own", judgments=1, quorum=1, **design, **wording)
    page = new_page(PHONE)
    page.goto(link)
    expect(page).to_have_title(MARKUP)
    for name in ("I agree", "Start"):
        ready(page, ".card")
        expect(page.locator("main").get_by_text(MARKUP, exact=True)).to_be_visible()
        assert_in_view(button(page, name))
        assert_accessible(page)
        button(page, name).tap()
    at_picture(page, 1)
    give_up(page)
    ready(page, ".rate")
    expect(page.get_by_text("How <i>fluent</i> is it?")).to_be_visible()
    expect(page.locator(".mark")).to_have_count(0)
    assert page.get_by_text("Incomprehensible").bounding_box()["height"] < 20
    page.get_by_label("Flawless").tap()
    assert_in_view(button(page, "Next"))
    button(page, "Next").tap()
    ready(page, ".code")
    assert answers()[1]["ratings"] == {"fluency": 9}

    late = new_page(PHONE)
    late.goto(link)
    welcome(late)
    expect(late.get_by_role("heading", name="full")).to_be_visible()
    assert_in_view(button(late, "Try again"))
    assert_accessible(late)


def test_declining_consent_tells_the_server_nothing(new_page, plain_link):
    page = new_page(PHONE)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(plain_link)
    ready(page, ".card")
    button(page, "No, thank you").tap()
    ready(page, "[value=back]")
    assert_accessible(page)
    button(page, "Go back").tap()
    expect(button(page, "I agree")).to_be_visible()
    assert [url for url in requests if "/api/" in url] == []
    assert page.evaluate("localStorage.length") == 0


def test_an_unknown_link_says_so(new_page, site):
    page = new_page(PHONE)
    assert page.goto(f"{site.url}/s/cut-short").status == 404
    expect(page.get_by_role("heading", name="no study or game at this link")).to_be_visible()
    assert_accessible(page)


def test_a_rehearsal_is_closed_to_people(new_page, site):
    markup = render_to_string("studies/worker.html", {"title": "Pilot", "simulated": True})
    page = new_page(PHONE)
    page.route("**/s/rehearsal", lambda route: route.fulfill(body=markup, content_type="text/html"))
    page.goto(f"{site.url}/s/rehearsal")
    expect(page.get_by_text("simulated workers")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    assert_accessible(page)
