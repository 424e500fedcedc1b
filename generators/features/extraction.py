"""Filling the cache with what it lacks, by cutting objects out of one picture at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from analysis.messages import Remedy
from generators.errors import GeneratorError
from generators.examples import Box, Example, OpenPicture
from generators.features.store import Store, key_of
from generators.observer import Observer
from generators.rgb import read_pixels

BATCH = 32
MEAN_PIXEL = (124, 116, 104)
"""ImageNet's."""

Look = Callable[[list[Image.Image]], Sequence[NDArray[np.floating]]]
"""From crops to their rows for each store."""


class Workplace(NamedTuple):
    """Where features are cached, pictures read and networks run, and who hears of the progress."""

    cache: Path
    open_picture: OpenPicture
    device: torch.device
    observer: Observer


def extract(wanted: Iterable[tuple[Example, Box]], stores: list[Store], look: Look, place: Workplace) -> None:
    lacking: dict[bytes, tuple[Example, Box]] = {}
    for example, box in wanted:
        if not example.picture:
            advice = Remedy("use --features geometry.", "use geometry features.")
            raise GeneratorError(f"Target {example.id} has no picture. Import the pictures, or ", advice)
        key = key_of(example, box)
        if not all(key in store for store in stores):
            lacking[key] = example, box

    def crops() -> Iterator[tuple[bytes, Image.Image]]:
        name, picture = None, None
        for key, (example, box) in sorted(lacking.items(), key=lambda item: item[1][0].picture):
            if picture is None or name != example[1:4]:
                name, picture = example[1:4], read_picture(example, place.open_picture)
            yield key, crop(picture, box)

    stream, done = crops(), 0
    while batch := dict(islice(stream, BATCH)):
        for store, rows in zip(stores, look(list(batch.values())), strict=False):
            store.add(list(batch), rows)
        done += len(batch)
        place.observer.progress("Extracting features", done, len(lacking))


def read_picture(example: Example, open_picture: OpenPicture) -> Image.Image:
    """In the frame that the boxes were drawn in: as stored, whatever EXIF says of rotation."""
    picture = read_pixels(example, open_picture)
    size = (example.width, example.height)
    return picture if picture.size == size else picture.resize(size)


def crop(picture: Image.Image, box: Box) -> Image.Image:
    """The part of the box that is in the picture, and at least a pixel."""
    x, y, width, height = box
    left, top = min(max(math.floor(x), 0), picture.width - 1), min(max(math.floor(y), 0), picture.height - 1)
    right = min(max(math.ceil(x + width), left + 1), picture.width)
    bottom = min(max(math.ceil(y + height), top + 1), picture.height)
    return picture.crop((left, top, right, bottom))


def padded(picture: Image.Image, side: int) -> Image.Image:
    """Scaled to fit a square with its aspect kept, in the middle of the mean pixel."""
    scale = side / max(picture.size)
    width, height = (max(round(length * scale), 1) for length in picture.size)
    square = Image.new("RGB", (side, side), MEAN_PIXEL)
    scaled = picture.resize((width, height), Image.Resampling.BILINEAR)
    square.paste(scaled, ((side - width) // 2, (side - height) // 2))
    return square
