"""From a target among boxes to a scene of attributes."""

from collections.abc import Mapping

from generators.examples import Box, Example, Thing
from generators.rules import geometry
from generators.rules.scenes import Properties, Scene

Colours = Mapping[str, Mapping[Thing, str]]
"""By picture. A thing that is not here has no known colour."""

ATTRIBUTES = ("colour", "location", "size")
ELSEWHERE = "elsewhere"
AREA_BANDS = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8)


def rivals_of(example: Example) -> list[Thing]:
    return [thing for thing in example.others if thing.category == example.target.category]


def places_of(example: Example) -> list[str]:
    boxes = [rival.box for rival in rivals_of(example)]
    return geometry.places(example.target.box, boxes, (example.width, example.height))


def perceive(example: Example, colours: Mapping[Thing, str], place: str | None = None) -> Scene:
    """The distractors are `rivals_of(example)`, in order. `place` is one of `places_of(example)`."""
    frame, things = (example.width, example.height), [example.target, *rivals_of(example)]
    if place := place or next(iter(places_of(example)), None):
        locations = [place] + [ELSEWHERE] * (len(things) - 1)
    else:
        locations = [geometry.region(thing.box, frame) for thing in things]
    sizes = geometry.sizes([thing.box for thing in things])
    target, *distractors = (
        {"type": thing.category, "location": location, "size": size}
        | ({"colour": colours[thing]} if thing in colours else {})
        for thing, location, size in zip(things, locations, sizes, strict=True)
    )
    if target["size"] == "medium":
        del target["size"]
    if not place and geometry.is_outdone(things[0].box, [thing.box for thing in things[1:]], frame):
        del target["location"]
    share = geometry.area(example.target.box) / (example.width * example.height)
    cues = {
        "size": str(sum(share >= edge for edge in AREA_BANDS)),
        "location": geometry.region(example.target.box, frame),
    }
    return Scene(target, distractors, cues)


def remaining(example: Example, scene: Scene, said: Properties) -> list[Box]:
    """The boxes of the rivals that the properties said also fit."""
    return [
        thing.box
        for thing, seen in zip(rivals_of(example), scene.distractors, strict=True)
        if not any(scene.differs(seen, name) for name in said)
    ]


def recount(example: Example, scene: Scene, said: Properties) -> dict[str, str]:
    """Listeners take "the second red car" to count red cars, so an ordinal is counted among those."""
    if said.get("location", "").split(" ")[0] not in geometry.ORDINALS:
        return dict(said)
    rest = {name: value for name, value in said.items() if name != "location"}
    boxes = remaining(example, scene, rest)
    if len(boxes) == len(scene.distractors):
        return dict(said)
    frame = example.width, example.height
    if places := geometry.places(example.target.box, boxes, frame):
        return rest | {"location": places[0]}
    if geometry.is_outdone(example.target.box, boxes, frame):
        return rest
    return rest | {"location": geometry.region(example.target.box, frame)}
