import io

import pytest
from PIL import Image, ImageDraw

from generators.errors import GeneratorError
from generators.examples import Example, Thing
from generators.rules.colours import colours_in
from generators.rules.geometry import places, sizes
from generators.rules.names import FITTED
from generators.rules.perception import perceive, recount
from generators.rules.realiser import realise
from generators.rules.speakers import describe, make_speaker

FRAME = (1000, 500)
ROW = [Thing("car", (x, 200, 80, 80)) for x in range(20, 1000, 170)]


def example(target, others, references=()):
    return Example("1", "", *FRAME, target, [each for each in others if each != target], references)


@pytest.mark.parametrize(
    ("properties", "text"),
    [
        (
            {"colour": "red", "location": "second from the left", "size": "small"},
            "the second small red car from the left",
        ),
        ({"landmark": "next to the dog", "location": "left"}, "the car on the left next to the dog"),
        ({"size": "large", "location": "rightmost", "noun": "van"}, "the rightmost large van"),
        ({"type": "person", "colour": "white", "location": "middle"}, "the person in white in the middle"),
        ({}, "the car"),
    ],
)
def test_words_come_in_english_order(properties, text):
    assert realise({"type": "car"} | properties) == text


def test_a_row_is_counted_from_its_nearer_end():
    found = [places(car.box, [each.box for each in ROW if each != car], FRAME) for car in ROW]
    counted = ["second from the left", "third from the left", "third from the right", "second from the right"]
    assert found == [[place] for place in ("left", *counted, "right")]


def test_size_is_relative_and_needs_a_contrast():
    assert sizes([(0, 0, side, side) for side in (10, 20, 40)]) == ["small", "medium", "large"]
    assert sizes([(0, 0, side, side) for side in (100, 110)]) == ["medium", "medium"]


def test_an_ordinal_counts_only_what_fits_the_other_words():
    colours = dict.fromkeys(ROW, "red") | {ROW[0]: "blue"}
    third = example(ROW[2], ROW)
    scene = perceive(third, colours)
    assert realise(recount(third, scene, scene.properties(["location"]))) == "the third car from the left"
    assert realise(recount(third, scene, scene.target)) == "the second red car from the left"


def test_colour_is_read_under_the_mask_or_else_the_box():
    picture, file = Image.new("RGB", (100, 100), "blue"), io.BytesIO()
    ImageDraw.Draw(picture).polygon([0, 0, 30, 0, 0, 30], "yellow")
    picture.save(file, "PNG")
    masked, boxed, outside = (
        Thing("a", (0, 0, 99, 99)),
        Thing("b", (0, 0, 99, 99)),
        Thing("c", (200, 0, 9, 9)),
    )
    masks = {masked: [[0, 0, 30, 0, 0, 30]], boxed: None, outside: None}
    assert colours_in(file, 100, 100, masks) == {masked: "yellow", boxed: "blue"}


def test_a_landmark_is_added_only_where_attributes_do_not_single_the_target_out():
    speaker = make_speaker("voa-fitted", [example(ROW[0], ROW, ["car"])])
    column = [Thing("car", (100, y, 40, 40)) for y in (20, 220, 420)]
    dog = Thing("dog", (150, 220, 40, 40))
    assert describe(speaker, example(column[1], [*column, dog])) == ["the car next to the dog"]
    assert describe(speaker, example(column[1], [*column[:2], dog])) == ["the lowest car"]
    dogs = [dog, Thing("dog", (150, 20, 40, 40))]
    assert describe(speaker, example(column[1], column + dogs)) == ["the car"]


@pytest.mark.parametrize("name", FITTED)
def test_a_speaker_is_not_fitted_on_references_that_are_not_english(name):
    with pytest.raises(GeneratorError, match=r"not English \(2 of 2 .*--trained-on"):
        make_speaker(name, [example(ROW[0], ROW, ["左边的车", "红车"])])
