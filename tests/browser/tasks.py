"""How each task is set up and done, with only the calls that every browser of engines.py has too."""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from tests import samples
from tests.browser.engines import until
from tests.browser.worker import assert_box, drag, find_block
from tests.samples import BOXES

ROOMY = {"dataset": "blocks", "splits": ["testA"], "systems": ["human"], "targets": 8, "judgments": 40}
ESSAY = "\n".join(
    [
        "The object in question is the {} block, which stands upright on a plain and pale background.",
        "",
        "- It is a little taller than it is wide, with straight edges and four perfectly sharp corners.",
        "- Its surface is smooth and evenly coloured, without any shadow, pattern, lettering or reflection.",
        "- Another block of much the same size can be seen some distance away, in a different colour.",
        "",
        "Taken together, these features should be enough to tell the two blocks apart without any further "
        "doubt at all.",
    ]
)
WORDINGS = [ESSAY, "a block", "{} block near the other", "some shape", "{} thing"]


def query(selector):
    return f"document.querySelector({json.dumps(selector)})"


def wait(page, selector):
    """Waits for a screen, and for the moment in which it ignores presses to pass."""
    found = query(f"main:not(.settling) {selector}:not([inert])")
    until(lambda: page.evaluate(f"{found}?.getClientRects().length"), selector)


def click(page, selector):
    wait(page, selector)
    page.evaluate(f"{query(f'main {selector}')}.scrollIntoView({{block: 'nearest'}})")
    box = page.evaluate(f"{query(f'main {selector}')}.getBoundingClientRect().toJSON()")
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def named_colour(page, selector=".description"):
    return "red" if " red " in f" {page.evaluate(f'{query(selector)}.textContent')} " else "blue"


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def locate(page, answers, look):
    wait(page, ".locate")
    colour = named_colour(page)
    corners, pixel = find_block(page, colour)
    drag(page, *corners)
    look()
    click(page, ".send")
    wait(page, ".rate")
    click(page, ".choice:nth-child(2)")
    keys(page, *"531")
    look()
    keys(page, "Enter")
    wait(page, ".code")
    found, rated = answers()
    assert_box(found, BOXES[colour], within=2 * pixel)
    assert rated["ratings"] == {"grammaticality": 2, "main_aspects": 5, "correctness": 3, "naturalness": 1}


def rate_set(page, answers, look):
    click(page, ".member .choice:nth-child(2)")
    keys(page, *"11214")
    look()
    keys(page, "Enter")
    wait(page, ".code")
    [rated] = answers()
    assert [rated["unambiguous"][index] for index in rated["order"]] == [False, True, True, False, True]
    assert rated["diversity"] == 4


def middle_of(page, colour):
    return np.mean(find_block(page, colour)[0], axis=0)


def point(page, answers, look):
    wait(page, ".point")
    colour = named_colour(page)
    place = middle_of(page, colour)
    page.mouse.click(*place)
    mark = page.evaluate(f"{query('.mark.pin')}.getBoundingClientRect().toJSON()")
    assert [mark["x"], mark["y"]] == pytest.approx(place, abs=2)
    look()
    keys(page, "Enter")
    wait(page, ".code")
    x, y, w, h = BOXES[colour]
    assert [each["point"] for each in answers()] == [pytest.approx([x + w / 2, y + h / 2], abs=2)]


def compare(page, answers, look):
    click(page, ".rival")
    assert page.evaluate(f"{query('.rival input')}.checked")
    keys(page, "3")
    look()
    keys(page, "Enter")
    wait(page, ".code")
    assert [each["choice"] for each in answers()] == [None]


class Recipe(NamedTuple):
    systems: list[str]
    keys: str
    """The shortcuts that answer its first step."""
    do: Callable
    """Does an assignment of one picture and checks what is stored. It calls `look` at each answered step."""


RECIPES = {
    "locate": Recipe(["wordy"], "n", locate),
    "rate-set": Recipe(["wordy"], "111114", rate_set),
    "point": Recipe(["wordy"], "n", point),
    "compare": Recipe(["wordy", "wordier"], "1", compare),
}
"""Every task of the registry needs one."""


def import_systems(site):
    """The first text of `wordy` has 87 words, and that of `wordier` one more."""
    for name, wordings in (("wordy", WORDINGS), ("wordier", [f"{ESSAY} Truly."])):
        outputs = samples.write_outputs(site.home / f"{name}.json", samples.set_rows(wordings, pictures=8))
        site.run("import_outputs", "blocks", name, outputs)


def open_task(site, name, task, **more):
    design = ROOMY | {"systems": RECIPES[task].systems, "batch": 1} | more
    return site.open_study(name=name, task=task, **design)
