"""Each task's page is light and accessible in every language, and its keys suit every layout."""

from pathlib import Path

import pytest
import tomli_w
from playwright.sync_api import expect

from evalsite.crowd.languages import SHIPPED
from evalsite.crowd.languages import __file__ as languages
from evalsite.studies.tasks import TASKS
from tests.browser.chromium import LAPTOP, assert_accessible
from tests.browser.tasks import RECIPES, ROOMY, click, keys
from tests.browser.worker import arrive, give_up, ready
from tests.studies.test_questionnaire import QUESTIONS

HEAVIEST = max(SHIPPED, key=lambda name: (Path(languages).parent / f"catalogues/{name}.po").stat().st_size)


def assert_light(requests, name):
    sizes = [request.sizes() for request in requests if "/api/picture/" not in request.url]
    weight = sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes)
    print(f"{name}: {weight:,} bytes")
    assert weight < 100_000


@pytest.mark.parametrize("language", sorted({HEAVIEST, "ar"}))
@pytest.mark.parametrize("task", TASKS)
def test_an_assignment_is_light_accessible_and_unmirrored(new_page, task_link, answers, task, language):
    """The recipes find the blocks on screenshots, so a mirrored picture or mark would store a wrong place."""
    page, requests = new_page(LAPTOP), []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(task_link(task, language=language))
    expect(page.locator("html")).to_have_attribute("lang", language)
    for name in ("agree", "start"):
        ready(page, f"[value={name}]")
        assert_accessible(page)
        click(page, f"[value={name}]")
    RECIPES[task].do(page, answers, lambda: assert_accessible(page))
    assert_light(requests, f"{task} in {language}")


def test_the_page_stays_light_with_every_type_of_question_and_a_questionnaire(new_page, site):
    words = {"name": "needless", "text": "Which words are not needed?", "type": "words"}
    tables = tomli_w.dumps({"questions": [*QUESTIONS, words], "questionnaire": QUESTIONS})
    page, requests = new_page(LAPTOP), []
    page.on("requestfinished", lambda request: requests.append(request))
    arrive(page, site.open_study(tables, name="heavy", language=HEAVIEST, comment=True, batch=1, **ROOMY))
    keys(page, "n", "Enter")
    ready(page, ".rate")
    assert_light(requests, f"locate with everything in {HEAVIEST}")


@pytest.mark.parametrize(
    ("function", "cases"),
    [
        (
            "digitOf",
            [
                ("é", "Digit2", 2),  # AZERTY
                ("\N{ARABIC-INDIC DIGIT THREE}", "Numpad3", 3),
                ("\N{FULLWIDTH DIGIT FOUR}", "", 4),
                ("0", "Numpad0", 0),
                ("End", "Numpad1", None),
                ("n", "KeyN", None),
            ],
        ),
        (
            "letterOf",
            [
                ("N", "KeyN", "n"),
                ("a", "KeyQ", "a"),  # AZERTY
                (",", "KeyM", None),  # AZERTY
                ("\N{ARABIC LETTER ALEF MAKSURA}", "KeyN", "n"),
                ("\N{BOPOMOFO LETTER S}", "KeyN", "n"),
                ("Enter", "Enter", None),
            ],
        ),
    ],
)
def test_a_key_is_known_on_other_layouts(new_page, plain_link, function, cases):
    page = new_page()
    page.goto(plain_link)
    script = """async ([name, cases]) => {
        const keys = await import("/static/crowd/js/keys.js");
        return cases.map(([key, code]) => keys[name]({key, code}));
    }"""
    assert page.evaluate(script, [function, cases]) == [meant for *_, meant in cases]


def test_no_shortcut_fires_while_text_is_typed_or_composed(new_page, rated_link, answers):
    page = arrive(new_page(), rated_link)
    give_up(page)
    ready(page, ".rate")
    page.keyboard.type("3331")
    page.locator(".panel").evaluate("panel => panel.append(document.createElement('input'))")
    page.get_by_role("textbox").press_sequentially("25n")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox")).to_have_value("25n")
    page.locator("fieldset").first.focus()
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        for key in ("5", "Enter"):
            page.locator("fieldset").first.dispatch_event("keydown", {"key": key} | composing)
    ready(page, ".rate")
    assert len(answers()) == 1
    with page.expect_response("**/api/answer/"):
        page.keyboard.press("Enter")
    assert list(answers()[1]["ratings"].values()) == [3, 3, 3, 1]
