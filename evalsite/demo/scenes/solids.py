"""The shapes, each the convex hull of some points, and the camera that looks at them.

In the world x runs right, y away and z up, in pixels, from the spot where the solid stands.
The camera has no perspective, so a small thing never looks like a large one far away.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

SHAPES = ("ball", "cube", "cylinder", "cone")
RADII = {"small": 36, "large": 70}

_TILT = np.radians(28)
TO_CAMERA = np.array([0, -np.cos(_TILT), np.sin(_TILT)])
_TO_SCREEN = np.array([[1, 0], [0, -np.sin(_TILT)], [0, -np.cos(_TILT)]])


class Solid(NamedTuple):
    shape: str
    size: str
    turn: int = 0
    """Degrees about the upright axis."""


def on_screen(points: Points) -> Points:
    return np.asarray(points @ _TO_SCREEN)


@cache
def surface(solid: Solid) -> Points:
    if solid.shape == "ball":
        points = _sphere(9000) + np.array([0, 0, 1])
    elif solid.shape == "cube":
        corners = np.array([(x, y, z) for x in (-0.7, 0.7) for y in (-0.7, 0.7) for z in (0.08, 1.48)])
        points = (corners[:, None] + 0.08 * _sphere(300)).reshape(-1, 3)
    elif solid.shape == "cylinder":
        points = _lathe([(0.8, 0), (0.8, 1.74), (0.79, 1.77), (0.77, 1.79), (0.74, 1.8)])
    else:
        points = _lathe([(0.95, 0), (0.04, 2.15), (0.02, 2.17)])
    cos, sin = np.cos(np.radians(solid.turn)), np.sin(np.radians(solid.turn))
    return np.asarray(RADII[solid.size] * points @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


@cache
def outline(solid: Solid) -> tuple[tuple[float, float], ...]:
    return hull(on_screen(surface(solid)))


def hull(flat: Points) -> tuple[tuple[float, float], ...]:
    """The furthest point in each of 48 directions. These include the axes, so the bounds are exact."""
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    # Rounding settles ties along a straight edge the same way on every machine.
    reach = (flat @ np.array([np.cos(angles), np.sin(angles)])).round(6)
    return tuple(dict.fromkeys((x, y) for x, y in flat[reach.argmax(axis=0)].round(1).tolist()))


def _sphere(count: int) -> Points:
    """Points spread evenly along a golden-angle spiral."""
    z = np.linspace(-1, 1, count)
    angles, radius = np.arange(count) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - z**2)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), z])


def _lathe(profile: list[tuple[float, float]]) -> Points:
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    return np.array([(r * np.cos(angle), r * np.sin(angle), z) for r, z in profile for angle in angles])
