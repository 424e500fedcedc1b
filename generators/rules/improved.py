"""The improved speaker: fitted mentions, people's choice of location and noun, and a landmark if need be."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from analysis.attributes import Tags
from generators.examples import Example, Thing
from generators.rules import geometry
from generators.rules.fitted import Rates, count_band, fit_mentions, fitted
from generators.rules.nouns import fit_nouns
from generators.rules.perception import Colours, perceive, places_of, recount, remaining, rivals_of
from generators.rules.scenes import Observation, Scene

PLACE_WORDS = {
    "left": {"left", "leftmost"},
    "right": {"right", "rightmost"},
    "top": {"top", "topmost", "upper", "highest"},
    "bottom": {"bottom", "lowest", "lower"},
    "middle": {"middle", "center", "centre"},
    "front": {"front", "closest", "nearest", "foreground"},
    "back": {"back", "behind", "background", "rear"},
    "second": {"second", "2nd"},
    "third": {"third", "3rd"},
    "fourth": {"fourth", "4th"},
    "fifth": {"fifth", "5th"},
}


class Habits(NamedTuple):
    mentions: Rates
    places: Rates
    """How often people use each location that would single the target out."""
    plainer: Mapping[str, str]
    """`left` for `leftmost`, if people say that more."""
    nouns: Mapping[str, Mapping[str, int]]


def fit_habits(corpus: Sequence[Example], tags: Sequence[Sequence[Tags]], colours: Colours) -> Habits:
    pairs = list(zip(corpus, tags, strict=True))
    places, plainer = _fit_places(pairs)
    mentions = fit_mentions(
        Observation(_see(example, colours.get(example.picture, {}), places), [t.attributes for t in said])
        for example, said in pairs
    )
    nouns = fit_nouns((example.target.category, [t.type for t in said if t.type]) for example, said in pairs)
    return Habits(mentions, places, plainer, nouns)


def choose(habits: Habits, example: Example, colours: Mapping[Thing, str], random: Random) -> dict[str, str]:
    scene = _see(example, colours, habits.places)
    chosen = fitted(scene, habits.mentions, random)
    said, rivals = recount(example, scene, chosen), remaining(example, scene, chosen)
    if said.get("location") in habits.plainer:
        said["place_word"] = habits.plainer[said["location"]]
    frame = example.width, example.height
    if rivals and (landmark := geometry.landmark(example.target, rivals, example.others, frame)):
        said["landmark"] = landmark
    # "The bike" will not do for a motorcycle that stands beside a bicycle.
    taken = {
        noun
        for category in {thing.category for thing in example.others} - {said["type"]}
        for noun in (category, *habits.nouns.get(category, ()))
    }
    if uses := {noun: n for noun, n in habits.nouns.get(said["type"], {}).items() if noun not in taken}:
        said["noun"] = random.choices(list(uses), list(uses.values()))[0]
    return said


def _fit_places(pairs: Sequence[tuple[Example, Sequence[Tags]]]) -> tuple[Rates, dict[str, str]]:
    rates, uses = Rates(), Counter[tuple[str, str]]()
    families = {word: family for family, words in PLACE_WORDS.items() for word in words}
    for example, said in pairs:
        heard = [set(" ".join(tags.location + tags.number).split()) for tags in said]
        for place in places_of(example):
            words = PLACE_WORDS[families[place.split(" ")[0]]]
            rates.add(_conditions(example, place), sum(bool(words & each) for each in heard), len(heard))
            if place in families:
                uses.update((place, word) for each in heard for word in words & each)
    return rates, {word: plain for word, plain in families.items() if uses[word, plain] > uses[word, word]}


def _see(example: Example, colours: Mapping[Thing, str], places: Rates) -> Scene:
    best = max(places_of(example), key=lambda place: places.rate(_conditions(example, place)), default=None)
    return perceive(example, colours, best)


def _conditions(example: Example, place: str) -> tuple[str, str, int, str]:
    region = geometry.region(example.target.box, (example.width, example.height))
    return place, region, count_band(len(rivals_of(example))), example.target.category
