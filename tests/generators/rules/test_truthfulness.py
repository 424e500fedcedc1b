"""Nothing is said of a target that a listener would take for a rival."""

from generators.examples import Example, Thing
from generators.rules import geometry
from generators.rules.perception import perceive
from generators.rules.realiser import realise

FRAME = (1000, 500)


def at(x, side=100):
    return (x - side / 2, 250 - side / 2, side, side)


def test_a_speck_does_not_make_a_middling_object_large():
    assert geometry.sizes([at(100, 100), at(300, 200), at(500, 5)]) == ["medium", "large", "small"]


def test_an_ordinal_is_not_counted_past_a_smaller_rival():
    assert geometry.places(at(300), [at(100), at(200, 40), at(500), at(700)], FRAME) == [
        "third from the right"
    ]


def test_the_middle_is_not_at_the_edge():
    assert "middle" not in geometry.places(at(850), [at(750), at(950)], FRAME)


def test_a_side_is_left_unsaid_if_a_rival_is_further_that_way():
    rivals = [Thing("cup", at(x)) for x in (100, 710, 900)]
    assert "location" not in perceive(Example("1", "", *FRAME, Thing("cup", at(700)), rivals), {}).target


def test_a_side_follows_the_noun_when_a_size_is_said():
    said = {"type": "car", "size": "large", "location": "right", "place_word": "right"}
    assert realise(said) == "the large car on the right"
