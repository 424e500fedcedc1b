"""Drawing a scene. There are few distinct solids, so each is lit once and pasted wherever it stands."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import ConvexHull

from evalsite.demo.scenes.layout import HEIGHT, WIDTH, Thing
from evalsite.demo.scenes.solids import RADII, TO_CAMERA, Points, Solid, hull, on_screen, surface

PAINTS = {
    "red": (228, 48, 36),
    "blue": (30, 112, 232),
    "yellow": (255, 218, 36),
    "white": (255, 255, 255),
    "black": (46, 46, 50),
}
TO_LIGHT = np.array([-0.48, -0.5, 0.72])
SHADOW = (44, 46, 58)

# A sprite is a square of this side, in which the solid stands at ORIGIN.
SIDE, ORIGIN = 360, (130, 220)
OVERSAMPLE = 3


def paint(scene: Sequence[Thing]) -> Image.Image:
    picture = _floor().copy()
    corners = [(thing.x - ORIGIN[0], thing.y - ORIGIN[1]) for thing in scene]
    for thing, corner in zip(scene, corners, strict=True):
        picture.paste(SHADOW, corner, _shadow(thing.solid))
    for thing, corner in zip(scene, corners, strict=True):
        sprite = _sprite(thing.solid, thing.colour)
        picture.paste(sprite, corner, sprite)
    return picture


@cache
def _floor() -> Image.Image:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    falloff = ((x / WIDTH - 0.42) ** 2 + (y / HEIGHT - 0.6) ** 2)[..., None]
    return Image.fromarray((np.array([184, 183, 180]) - falloff * [62, 58, 48]).round().astype(np.uint8))


@cache
def _sprite(solid: Solid, colour: str) -> Image.Image:
    matt, gloss, _, cover = _lighting(solid).split()
    lit = np.asarray(matt)[..., None] / 255 * PAINTS[colour]
    lit += (255 - lit) * np.asarray(gloss)[..., None] / 255
    sprite = Image.fromarray(lit.round().astype(np.uint8))
    sprite.putalpha(cover)
    return sprite


@cache
def _lighting(solid: Solid) -> Image.Image:
    """Matt light in the first channel, highlights in the second, and coverage as alpha."""
    faces = ConvexHull(surface(solid))
    seen = faces.equations[:, :3] @ TO_CAMERA > 0
    normals = faces.equations[seen, :3]
    halfway = (TO_LIGHT + TO_CAMERA) / np.linalg.norm(TO_LIGHT + TO_CAMERA)
    # Light wraps round a little, so that white and yellow keep their names on the dark side.
    matt = np.clip(0.7 + 0.28 * normals @ TO_LIGHT + 0.1 * normals[:, 2], 0, 1)
    facing = np.clip(normals @ halfway, 0, 1)
    gloss = 0.42 * facing**60 + 0.13 * facing**4
    shades = (255 * np.column_stack([matt, gloss])).round().astype(int).tolist()
    corners = (on_screen(faces.points) + ORIGIN) * OVERSAMPLE
    image = Image.new("RGBA", (SIDE * OVERSAMPLE,) * 2)
    pen = ImageDraw.Draw(image)
    for triangle, shade in zip(corners[faces.simplices[seen]].reshape(-1, 6).tolist(), shades, strict=True):
        pen.polygon(triangle, fill=(*shade, 0, 255))
    return image.reduce(OVERSAMPLE)


@cache
def _shadow(solid: Solid) -> Image.Image:
    """The higher a part is, the softer its shadow: so the whole is cast faintly, and the foot darkly."""
    points, radius = surface(solid), RADII[solid.size]
    cast = points - 0.8 * points[:, 2:] / TO_LIGHT[2] * TO_LIGHT * [1, 0.5, 1.25]
    foot = points[points[:, 2] <= 0.2 * radius] * [1.03, 1.03, 0]
    clear = (1 - 0.34 * _blot(cast, radius / 8)) * (1 - 0.55 * _blot(foot, radius / 16))
    return Image.fromarray((255 * (1 - clear)).round().astype(np.uint8))


def _blot(points: Points, blur: float) -> Points:
    image = Image.new("L", (SIDE, SIDE))
    ImageDraw.Draw(image).polygon(hull(on_screen(points) + ORIGIN), fill=255)
    return np.asarray(image.filter(ImageFilter.GaussianBlur(blur)), dtype=np.float64) / 255
