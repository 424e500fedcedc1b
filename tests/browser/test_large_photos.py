"""Answers about a photo that is served smaller than it was annotated."""

import json

import numpy as np
import pytest

from tests.browser.chromium import PHONE
from tests.browser.player import by_role, enter, expect_verdict, lit_block, pick, say
from tests.browser.worker import arrive, assert_box, at_picture, described, drag, find_block
from tests.photos import write_photos
from tests.samples import BOXES

SCALE = 6
STILL = {"reduced_motion": "reduce", "device_scale_factor": 1}


@pytest.fixture(scope="module")
def photos(site, tmp_path_factory):
    site.run("import_dataset", "photos", write_photos(tmp_path_factory.mktemp("photos"), 2, SCALE))
    return {"dataset": "photos", "splits": ["test"]}


def served_width(page):
    return page.locator(".picture img").evaluate("image => image.naturalWidth")


def test_a_box_is_stored_in_the_annotated_frame(new_page, site, photos, answers):
    link = site.open_study(name="photos", systems=["human"], targets=2, questions=[], **photos)
    page = arrive(new_page(), link)
    assert served_width(page) == 2000
    colour = described(page)
    corners, pixel = find_block(page, colour)
    drag(page, *corners)
    page.keyboard.press("Enter")
    at_picture(page, 2)
    assert_box(answers()[0], [SCALE * each for each in BOXES[colour]], within=2 * SCALE * pixel)


def test_a_click_is_judged_and_stored_in_the_annotated_frame(new_page, site, photos):
    link = site.open_game(name="photo-game", lobby_seconds=600, **photos)
    speaker, listener = by_role(enter(new_page(PHONE, **STILL), link), enter(new_page(**STILL), link))
    assert served_width(listener) == 2000
    colour = lit_block(speaker)
    say(speaker, "that block")
    pick(listener, colour)
    expect_verdict("Found it!", listener)
    [(click,)] = site.query(
        "select click from game_round r join game_game g on g.id = r.game_id "
        "where name = ? and click is not null",
        "photo-game",
    )
    x, y, w, h = SCALE * np.array(BOXES[colour])
    assert json.loads(click) == pytest.approx([x + w / 2, y + h / 2], abs=4 * SCALE)
