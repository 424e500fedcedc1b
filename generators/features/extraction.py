"""Filling the cache with what it lacks, a picture at a time."""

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
from generators.examples import Example, OpenPicture
from generators.features.geometry import Box
from generators.features.pictures import crop, read_picture
from generators.features.store import Store, key_of
from generators.observer import Observer

BATCH = 32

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
