"""An assignment of each task, and a round of the game in each role, in Firefox and in WebKit."""

import pytest

from evalsite.studies.tasks import TASKS
from tests import loopback
from tests.browser import engines, player
from tests.browser.tasks import RECIPES, click, keys, middle_of, query, wait
from tests.browser.test_game import STILL, last_round
from tests.browser.worker import screenshot
from tests.samples import BOXES


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def window(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, loopback.serving(lambda *_: (403, {}, b"")) as proxy:
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        start = getattr(engines, request.param)
        with start(tmp_path_factory.mktemp(request.param), proxy.removeprefix("http://")) as opened:
            yield opened


def welcome(window, link):
    window.goto(link)
    click(window, "[value=agree]")
    click(window, "[value=start]")


@pytest.mark.parametrize("task", TASKS)
def test_an_assignment_is_completed(window, site, task_link, answers, task):
    def look():
        assert window.evaluate("getSelection().toString()") == ""
        assert window.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert window.evaluate("document.documentElement.scrollHeight <= innerHeight")

    welcome(window, task_link(task))
    RECIPES[task].do(window, answers, look)
    [*_, (code,)] = site.query("select code from studies_assignment order by id")
    assert window.evaluate(f"{query('main .code')}.textContent") == code


def lit_block(window):
    """The block that is not dimmed has a channel at its full strength."""
    red, green, blue = screenshot(window).transpose(2, 0, 1)
    lit = {"red": (red > 245) & (green < 10), "blue": (blue > 245) & (green < 10)}
    [colour] = [name for name, mask in lit.items() if mask.sum() > 1000]
    return colour


def test_the_game_is_played_in_both_roles(window, new_page, site):
    rules = {"rounds": 5, "lobby_seconds": 600, "idle_seconds": 120, "away_seconds": 60}
    welcome(window, link := site.open_game(name=type(window).__name__.lower(), dataset="blocks", **rules))
    wait(window, ".lobby")
    partner = player.enter(new_page(**STILL), link)

    assert player.at_stage(partner, "speaking") == "speaker"
    colour = player.lit_block(partner)
    player.say(partner, f"the {colour} one")
    wait(window, ".aiming")
    partner.wait_for_timeout(400)
    window.mouse.click(*middle_of(window, colour))
    player.expect_verdict("Found it!", partner)
    outcome, point, _ = last_round(site)
    x, y, w, h = BOXES[colour]
    assert (outcome, point) == ("success", pytest.approx([x + w / 2, y + h / 2], abs=2))

    wait(window, "[data-stage=speaking] .compose")
    colour = lit_block(window)
    window.keyboard.type(f"{colour} box")
    keys(window, "Enter")
    player.pick(partner, colour)
    wait(window, "[data-outcome=success]")
    assert last_round(site)[::2] == ("success", f"{colour} box")
