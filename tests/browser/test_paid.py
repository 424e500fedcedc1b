"""From a marketplace's page to being paid: the real clients against the stand-ins, for studies and games."""

import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from mturk.standin.server import MTurkStandIn
from prolific.standin.server import ProlificStandIn
from tests.browser.chromium import BLOCK_STORAGE, DESKTOP, PHONE, assert_accessible, assert_in_view
from tests.browser.player import centre, may_pick, press
from tests.browser.worker import at_picture, button, give_up, on_screen, ready, welcome

STUDY = {"dataset": "blocks", "splits": ["testA"], "systems": ["human"], "questions": []}
ONE_SLOT = STUDY | {"targets": 1, "batch": 1, "judgments": 1, "quorum": 1}
ONE_ROUND = {"dataset": "blocks", "rounds": 1, "live": False}
STILL = {"reduced_motion": "reduce", "device_scale_factor": 1}


@pytest.fixture(scope="module")
def links(site):
    """The plain links, by name. Each takes two commands, so they are opened side by side."""
    with ThreadPoolExecutor() as pool:
        opening = {name: pool.submit(site.open_study, name=name, **ONE_SLOT) for name in ("hit", "panel")}
        for name in ("hit-game", "panel-game"):
            opening[name] = pool.submit(site.open_game, name=name, **ONE_ROUND)
    return {name: link.result() for name, link in opening.items()}


@pytest.fixture
def mturk():
    with MTurkStandIn() as standin:
        yield standin


@pytest.fixture
def prolific():
    with ProlificStandIn(bonus_delay=0) as standin:
        yield standin


def publish(site, name, service, standin, places=1):
    """Returns the posting's address."""
    terms = ["--reward", "1.50", "--budget", 20, "--minutes", 2, "--places", places, "--yes"]
    site.run("recruit", "publish", name, "--service", service, "--endpoint", standin.url, *terms)
    [(key,)] = site.query("select key from recruiting_posting order by id desc limit 1")
    return f"{site.url}/r/{key}/"


def assert_paid_with_a_bonus(site, name, standin, *workers):
    def run_until_paid(count, *words):
        # The server's own schedule may be syncing at this moment, and then the command leaves it the work.
        deadline = time.monotonic() + 20
        site.run("recruit", *words)
        while len(standin.payments) < count and time.monotonic() < deadline:
            site.run("recruit", "sync", name)

    run_until_paid(len(workers), "sync", name)
    run_until_paid(
        2 * len(workers), "bonus", name, "--all", "--amount", "0.50", "--reason", "Thanks", "--yes"
    )
    amounts = {"bonus": Decimal("0.50"), "reward": Decimal("1.50")}
    assert sorted(payment[:3] for payment in standin.payments) == [
        (worker, *due) for worker in workers for due in amounts.items()
    ]


def assert_previews(site, task, plain_link):
    expect(task.get_by_text("Accept the task")).to_be_visible()
    expect(task.get_by_text("Pays $1.50, for about 2 minutes.")).to_be_visible()
    expect(task.get_by_role("img", name="mug")).to_be_visible()
    expect(task.locator("script, button")).to_have_count(0)
    assert plain_link.rsplit("/", 1)[1] not in task.content()
    latest = "select max(id) from recruiting_posting"
    assert site.query(f"select id from recruiting_visit where posting_id = ({latest})") == []


def at_mturk(new_page, mturk, worker, device=DESKTOP):
    page = new_page(device, **STILL)
    page.add_init_script(BLOCK_STORAGE)
    # Under another host name, the marketplace is another site.
    page.goto(f"{mturk.url.replace('127.0.0.1', 'localhost')}/?worker={worker}")
    return page


def framed(page, action=None):
    """The task's frame, after pressing a button of the marketplace, or else reloading it."""
    with page.expect_navigation():
        button(page, action).click() if action else page.reload()
    return page.frames[1]


def start_at_prolific(page, prolific):
    page.goto(prolific.url)
    button(page, "Continue").click()
    button(page, "Start the study").click()


def resume(task, selector):
    """A browser may or may not give a reloaded frame its history back."""
    ready(task, "> :not(.waiting)")
    if button(task, "I agree").count():
        welcome(task)
    task.locator(selector).wait_for()


def earn_the_code(task, page):
    ready(task, ".round:is([data-stage=speaking], [data-stage=listening])")
    if task.get_by_role("textbox").is_visible():
        task.get_by_role("textbox").fill("a plain block")
        page.keyboard.press("Enter")
    else:
        may_pick(task)
        colour = "red" if "red" in task.locator(".said").inner_text().lower() else "blue"
        page.mouse.click(*on_screen(task, centre(colour))[0])
    press(task, "Next round")
    expect(task.get_by_text("Further rounds are unpaid.")).to_be_visible()


def hand_in(task, label):
    press(task, label)
    expect(task.get_by_role("heading", name="Submitted")).to_be_visible()


def test_a_study_on_mturk_pays_its_worker_and_one_who_found_no_slot(new_page, site, links, mturk):
    link = links["hit"]
    publish(site, "hit", "mturk", mturk, places=2)
    page, late = at_mturk(new_page, mturk, "A1"), at_mturk(new_page, mturk, "A2", PHONE)
    preview = framed(page, "Preview")
    assert_previews(site, preview, link)
    assert_accessible(preview)
    task, late_task = framed(page, "Accept"), framed(late, "Accept")

    ticket = task.locator("main").get_attribute("data-key")
    assert ticket in page.request.get(task.url).text()
    assert ticket not in page.request.get(task.url.replace("workerId=A1", "workerId=A3")).text()
    policy = page.request.get(task.url).headers["content-security-policy"].split("; ")
    assert f"form-action {mturk.url}" in policy
    assert f"frame-ancestors {mturk.url} {mturk.url.replace('127.0.0.1', 'localhost')}" in policy
    forged = late.context.new_page()
    address = task.url.replace(quote(mturk.url, safe=""), quote(site.url, safe=""))
    assert forged.goto(address).status == 400
    expect(forged.get_by_text("does not lead back to MTurk")).to_be_visible()
    expect(forged.locator("form, script")).to_have_count(0)
    assert_accessible(forged)
    forged.close()

    expect(task.get_by_text("You are paid $1.50")).to_be_visible()
    expect(task.get_by_text("MTurk worker id in order to pay you. It is never published.")).to_be_visible()
    assert link.rsplit("/", 1)[1] not in task.content()
    assert_accessible(task)
    welcome(task)
    at_picture(task, 1)
    task = framed(page)
    resume(task, ".locate")
    at_picture(task, 1)
    task.get_by_label("I can\u2019t find it").check()
    button(task, "Confirm").click()
    ready(task, ".hand-in")
    assert_accessible(task)
    code = task.locator(".code").inner_text()
    with page.expect_request("**/externalSubmit") as sent:
        hand_in(task, "Submit the HIT")
    assert sent.value.post_data_json["code"] == code
    assert page.context.cookies() == []

    while not mturk.payments:  # Until the first is confirmed, a latecomer races for their slot.
        site.run("recruit", "sync", "hit")
    welcome(late_task)
    expect(late_task.get_by_role("heading", name="paid in full")).to_be_visible()
    assert_accessible(late_task)
    hand_in(late_task, "Submit the HIT")
    assert_paid_with_a_bonus(site, "hit", mturk, "A1", "A2")


def test_a_game_on_mturk_keeps_the_hand_in_within_reach_after_a_reload(new_page, site, links, mturk):
    link = links["hit-game"]
    publish(site, "hit-game", "mturk", mturk)
    page = at_mturk(new_page, mturk, "A1")
    assert_previews(site, framed(page, "Preview"), link)
    task = framed(page, "Accept")
    welcome(task)
    earn_the_code(task, page)
    assert link.rsplit("/", 1)[1] not in task.content()
    assert_accessible(task)
    press(task, "Play on unpaid")
    task = framed(page)
    resume(task, "#open-code")
    task.locator("#open-code", has_text="Hand in").dispatch_event("click")
    hand_in(task, "Submit the HIT")
    assert_paid_with_a_bonus(site, "hit-game", mturk, "A1")


def test_a_study_on_prolific_pays_a_worker_who_finished_and_withdrew(
    new_page, site, links, prolific, answers
):
    link = links["panel"]
    page = new_page(PHONE, **STILL)
    page.goto(publish(site, "panel", "prolific", prolific))
    assert_previews(site, page, link)
    assert_accessible(page)
    start_at_prolific(page, prolific)
    welcome(page)
    at_picture(page, 1)
    give_up(page)
    ready(page, ".hand-in")
    assert_in_view(button(page, "Return to Prolific"))
    assert_accessible(page)
    code = page.locator(".code").inner_text()
    assert len(answers()) == 1

    press(page, "Withdraw")
    expect(page.get_by_text("you are still paid")).to_be_visible()
    page.get_by_label("Erase my answers").check()
    assert_accessible(page)
    press(page, "Yes, withdraw")
    expect(page.get_by_text("Your answers have been erased.")).to_be_visible()
    expect(page.locator(".code")).to_have_text(code)
    assert_accessible(page)
    assert answers() == []

    page.evaluate("localStorage.clear(); history.replaceState(null, '')")
    page.reload()
    welcome(page)
    expect(page.get_by_role("heading", name="You have withdrawn")).to_be_visible()
    expect(page.locator(".code")).to_have_text(code)
    hand_in(page, "Return to Prolific")
    assert_paid_with_a_bonus(site, "panel", prolific, "P1")


def test_a_game_on_prolific_pays_a_player_who_finished_and_withdrew(new_page, site, links, prolific):
    link = links["panel-game"]
    page = new_page(PHONE, **STILL)
    page.goto(publish(site, "panel-game", "prolific", prolific))
    assert_previews(site, page, link)
    start_at_prolific(page, prolific)
    welcome(page)
    earn_the_code(page, page)
    assert_in_view(button(page, "Return to Prolific"))
    assert_accessible(page)
    press(page, "Withdraw")
    press(page, "Yes, withdraw")
    expect(page.get_by_role("heading", name="You have withdrawn")).to_be_visible()
    hand_in(page, "Return to Prolific")
    assert_paid_with_a_bonus(site, "panel-game", prolific, "P1")
