"""What is in a scene, and where."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from evalsite.demo.scenes.solids import RADII, SHAPES, Solid, outline

WIDTH, HEIGHT = 800, 600
# No pair of these depends on telling red from green, or blue from purple.
COLOURS = ("red", "blue", "yellow", "white", "black")
MARGIN = 30
GAP = 18
SIDEWAYS = 70
"""Things of one shape stand at least this far apart sideways, so left and right tell any two apart."""


class Thing(NamedTuple):
    solid: Solid
    colour: str
    x: int
    y: int
    """The pixel that it stands on."""

    @property
    def polygon(self) -> list[float]:
        return [round(value, 1) for x, y in outline(self.solid) for value in (self.x + x, self.y + y)]

    @property
    def box(self) -> tuple[float, float, float, float]:
        left, top, right, bottom = _extent(self.solid)
        return round(self.x + left, 1), round(self.y + top, 1), round(right - left, 1), round(bottom - top, 1)


def lay_out(random: Random) -> list[Thing]:
    """Four to seven things, each with another of its shape, and no two boxes touching."""
    count = random.randint(4, 7)
    kinds = random.sample(SHAPES, 2 if count < 6 else 3)
    shapes = kinds * 2 + random.choices(kinds, k=count - 2 * len(kinds))
    # A narrow palette makes colour alone fail often enough to matter.
    palette = random.sample(COLOURS, 4)
    while True:
        scene: list[Thing] = []
        for shape in shapes:
            turn = random.choice((25, 40, 60)) if shape == "cube" else 0
            solid = Solid(shape, random.choice(tuple(RADII)), turn)
            if thing := _place(solid, random.choice(palette), scene, random):
                scene.append(thing)
        looks = [(thing.solid.shape, thing.solid.size, thing.colour) for thing in scene]
        # With three alike, the middle one would be neither the leftmost nor the rightmost.
        if len(scene) == count and all(looks.count(look) <= 2 for look in looks):
            return scene


def _place(solid: Solid, colour: str, scene: Sequence[Thing], random: Random) -> Thing | None:
    left, top, right, bottom = map(round, _extent(solid))
    for _ in range(50):
        x = random.randint(MARGIN - left, WIDTH - MARGIN - right)
        y = random.randint(MARGIN - top, HEIGHT - MARGIN - bottom)
        thing = Thing(solid, colour, x, y)
        if all(_apart(thing, other) for other in scene):
            return thing
    return None


def _apart(one: Thing, other: Thing) -> bool:
    if one.solid.shape == other.solid.shape and abs(one.x - other.x) < SIDEWAYS:
        return False
    (ax, ay, aw, ah), (bx, by, bw, bh) = one.box, other.box
    return max(ax - bx - bw, bx - ax - aw, ay - by - bh, by - ay - ah) >= GAP


@cache
def _extent(solid: Solid) -> tuple[float, float, float, float]:
    xs, ys = zip(*outline(solid), strict=True)
    return min(xs), min(ys), max(xs), max(ys)
