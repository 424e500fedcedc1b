from collections import Counter
from random import Random

import pytest

from generators.rules.fitted import fit_mentions, fitted
from generators.rules.incremental import incremental
from generators.rules.nouns import fit_nouns
from generators.rules.scenes import Observation, Scene
from generators.rules.voa import KAZEMZADEH, fit_alpha, fit_beta, mitchell, visible_objects

RUNS = 20_000
CAR = {"type": "car", "colour": "red", "location": "left", "size": "small"}
ALPHA = {"colour": 0.6, "location": 0.5, "size": 0.2}


def assert_shares(select, **expected):
    random = Random(1)
    counts = Counter(name for _ in range(RUNS) for name in select(random))
    for name, p in {"type": 1, **expected}.items():
        assert counts[name] / RUNS == pytest.approx(p, abs=4 * (p * (1 - p) / RUNS) ** 0.5), name


def speaking(setting, *distractors):
    scene = Scene(CAR, [CAR | each for each in distractors])
    return lambda random: visible_objects(scene, setting, random)


def test_kazemzadehs_first_stage_follows_the_formula():
    neither, both = 0.519 * 0.589, 0.481 * 0.411 / 3
    assert_shares(
        speaking(KAZEMZADEH, {"type": "dog", "colour": "brown"}),
        colour=0.481,
        location=0.411 * (0.519 + 0.481 / 3),
        size=0.108 * (neither + (1 - neither - both) / 3 + both / 6),
    )


def test_kazemzadehs_second_stage_adds_only_a_value_that_no_rival_has():
    # Location is unique, and is left unsaid by stage 1 on four paths.
    nothing, size = 0.519 * 0.589 * (1 - 0.108), 0.519 * 0.589 * 0.108
    colour, both = (0.481 * (1 - 0.411 / 3) * p for p in (1 - 0.108 / 3, 0.108 / 3))
    assert_shares(
        speaking(KAZEMZADEH, {"location": "right", "colour": "blue"}, {"location": "middle"}),
        colour=0.481,
        location=0.411 * (0.519 + 0.481 / 3) + nothing + (size + colour) / 3 + both / 6,
    )


def test_mitchells_first_stage_favours_the_atypical_and_exempts_size():
    colour = 0.6 + (1 - 0.25) * (1 - 0.6)
    setting = mitchell(ALPHA, {("car", "colour"): {"red": 0.25}})
    assert_shares(speaking(setting), colour=colour, location=0.5 * (1 - colour + colour / 5), size=0.2)


def test_mitchells_second_stage_tries_once_for_each_rival_that_differs():
    # With two tries, location stays unsaid only after colour (gamma 1/5), size (1/5), or both (1/10).
    unsaid = 0.6 * 0.9 * (0.8 * 0.8**2 + 0.2 * 0.9**2) + 0.4 * 0.5 * 0.2 * 0.8**2
    rivals = {"location": "right"}, {"location": "top"}, {}
    assert_shares(speaking(mitchell(ALPHA), *rivals), colour=0.6, location=1 - unsaid, size=0.2)
    assert_shares(speaking(mitchell(ALPHA), {"size": "large"}, {}), colour=0.6, size=1)


def test_an_unknown_attribute_is_never_said_and_rules_nothing_out():
    scene = Scene({"type": "car", "size": "small"}, [{"type": "car", "colour": "red"}])
    assert_shares(lambda random: visible_objects(scene, KAZEMZADEH, random), colour=0, size=0.108)


def test_the_incremental_algorithm_keeps_what_helped_when_it_was_added():
    scene = Scene(CAR, [CAR | {"colour": "blue", "size": "large"}, CAR | {"size": "large"}])
    assert list(incremental(scene, ["location", "colour", "size"])) == ["type", "colour", "size"]
    assert list(incremental(scene, ["size", "colour"])) == ["type", "size"]


def test_alpha_and_beta_are_relative_frequencies():
    corpus = [Observation(Scene(CAR, []), [{"size"}, {"size", "colour"}])] * 9
    corpus += [Observation(Scene(CAR | {"colour": "blue"}, []), [{"size"}, set()])]
    assert list(fit_alpha(corpus, ["colour", "size"]).items()) == [("size", 0.95), ("colour", 0.45)]
    assert fit_beta(corpus) == {("car", "colour"): {"red": 0.9, "blue": 0.1}}


def test_fitted_mentions_depend_on_the_value():
    small, large = (Scene({"type": "car", "size": size}, []) for size in ("small", "large"))
    rates = fit_mentions(
        [Observation(small, [{"size"}] * 800 + [()] * 200), Observation(large, [{"size"}] * 100 + [()] * 900)]
    )
    assert_shares(lambda random: fitted(small, rates, random), size=0.8)
    assert_shares(lambda random: fitted(large, rates, random), size=0.1)


def test_a_synonym_is_learnt_but_not_a_noun_that_fits_only_some_members():
    heads = [("motorcycle", ["bike", "bike", "motorcycle"]), ("person", ["man", "man", "person"])] * 5
    heads += [("person", ["woman", "woman", "person"])] * 5 + [("person", ["kid", "kid", "person"])] * 5
    assert fit_nouns(heads) == {"motorcycle": {"bike": 10, "motorcycle": 5}, "person": {"person": 15}}
