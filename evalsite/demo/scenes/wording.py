"""Describing a thing in a scene: correctly, as the references do, and as three speakers of varying skill."""

from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from evalsite.demo.scenes.layout import COLOURS, SIDEWAYS, WIDTH, Thing

Scene = Sequence[Thing]

WORDS = {
    "ball": ("ball", "ball", "sphere"),
    "cube": ("cube", "cube", "block"),
    "cylinder": ("cylinder",),
    "cone": ("cone",),
    "small": ("small", "small", "little"),
    "large": ("large", "big"),
}
PLACES = {
    "": ("{}",),
    "left": ("{} on the left",),
    "right": ("{} on the right",),
    "leftmost": ("leftmost {}", "{} furthest to the left"),
    "rightmost": ("rightmost {}", "{} furthest to the right"),
}


class Description(NamedTuple):
    """What is said of a thing. An empty field is left unsaid."""

    shape: str
    colour: str = ""
    size: str = ""
    place: str = ""

    @property
    def length(self) -> int:
        return sum(map(bool, self))


def distinguishing(thing: Thing, scene: Scene) -> list[Description]:
    """Every description that fits this thing and no other, shortest first."""
    found = []
    for colour, size in product(("", thing.colour), ("", thing.solid.size)):
        rivals = [
            other.x
            for other in scene
            if other != thing
            and other.solid.shape == thing.solid.shape
            and colour in ("", other.colour)
            and size in ("", other.solid.size)
        ]
        places = _places(thing.x, rivals) if rivals else [""]
        found += [Description(thing.solid.shape, colour, size, place) for place in places]
    return sorted(found, key=lambda description: (description.length, bool(description.place)))


def _places(x: int, rivals: Sequence[int]) -> list[str]:
    places = []
    for side, sign in (("left", -1), ("right", 1)):
        mine, nearest = sign * (x - WIDTH // 2), max(sign * (rival - WIDTH // 2) for rival in rivals)
        if mine - nearest >= SIDEWAYS:
            places.append(f"{side}most")
        if mine >= SIDEWAYS and nearest <= -SIDEWAYS:
            places.append(side)
    return places


def true_words(thing: Thing, scene: Scene) -> set[str]:
    """Every word that a correct description of the thing could use."""
    places = {place for description in distinguishing(thing, scene) for place in PLACES[description.place]}
    place_words = " ".join(places).replace("{}", "").split()
    return {"the", thing.colour, *WORDS[thing.solid.shape], *WORDS[thing.solid.size], *place_words}


def say(description: Description, random: Random) -> str:
    shape, colour, size, place = description
    words = [size and random.choice(WORDS[size]), colour, random.choice(WORDS[shape])]
    return random.choice(("the ", "the ", "")) + random.choice(PLACES[place]).format(
        " ".join(filter(None, words))
    )


def references(thing: Thing, scene: Scene, random: Random) -> list[str]:
    """Three different phrasings, each true of this thing alone. Like people, they favour short ones."""
    descriptions = distinguishing(thing, scene)
    weights = [0.5**description.length for description in descriptions]
    phrasings: dict[str, str] = {}
    for description in random.choices(descriptions, weights, k=100):
        text = say(description, random)
        phrasings.setdefault(text.removeprefix("the "), text)
        if len(phrasings) == 3:
            break
    return list(phrasings.values())


def precise(thing: Thing, scene: Scene, random: Random) -> str:
    """As short as will do, though now and then it forgets to look at the other things."""
    if random.random() < 0.15:
        return say(Description(thing.solid.shape, size=thing.solid.size), random)
    return say(distinguishing(thing, scene)[0], random)


def colour_only(thing: Thing, scene: Scene, random: Random) -> str:
    return f"the {thing.colour} {thing.solid.shape}"


def careless(thing: Thing, scene: Scene, random: Random) -> str:
    shape, colour, size = thing.solid.shape, thing.colour, thing.solid.size
    wrong = random.choice([other for other in COLOURS if other != colour])
    side = random.choice(("left", "right"))
    return random.choice(
        (
            f"the {shape}",
            f"the {size} one",
            f"the {colour} thing",
            f"the {wrong} {shape}",
            f"{shape} on the {side}",
            f"{shape} {colour} the",
            f"{size} {shape} of a {shape} in {colour}",
            f"the {size} {colour} {shape}",
        )
    )


def varied_set(thing: Thing, scene: Scene, variety: float, random: Random, size: int = 5) -> list[str]:
    """Each text departs from the usual one with the chance `variety`. More variety brings more errors."""
    descriptions = distinguishing(thing, scene)
    usual = say(descriptions[0], random)

    def departure() -> str:
        if random.random() < 0.7 * variety:
            return careless(thing, scene, random)
        return say(random.choice(descriptions), random)

    return [departure() if random.random() < variety else usual for _ in range(size)]


SPEAKERS: dict[str, Callable[[Thing, Scene, Random], str]] = {
    "precise": precise,
    "colour-only": colour_only,
    "careless": careless,
}
