"""The drawn scenes as a dataset, with three systems that give one text and six that give sets."""

import io
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from tqdm import tqdm

from evalsite.corpus.copies import keep_copy
from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import store_outputs
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord, ReferenceRecord, TargetRecord
from evalsite.corpus.store import store_dataset
from evalsite.demo.scenes.layout import HEIGHT, WIDTH, Thing, lay_out
from evalsite.demo.scenes.painting import paint
from evalsite.demo.scenes.wording import SPEAKERS, references, varied_set

SYSTEMS = tuple(SPEAKERS)
"""From best to worst."""

PICTURES = {"train": 120, "val": 20, "testA": 60, "testB": 60}
SPLIT = "testA"
VARIETIES = {f"varied-{variety}": variety for variety in (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)}


def lay_out_all(
    pictures: Mapping[str, int] = PICTURES, seed: int = 1
) -> Iterator[tuple[str, str, list[Thing], Random]]:
    """Each scene with its picture's id, its split, and the generator that goes on to word it."""
    places = [(split, number) for split, count in sorted(pictures.items()) for number in range(count)]
    for picture_id, (split, number) in enumerate(places, start=1):
        # A scene depends on nothing but its own place, so asking for more leaves the first ones alone.
        random = Random(f"{seed}/{split}/{number}")
        yield str(picture_id), split, lay_out(random), random


def create_shapes(name: str = "shapes", pictures: Mapping[str, int] = PICTURES, seed: int = 1) -> Dataset:
    """Draw and store `pictures[split]` scenes for each split. The same call again changes nothing."""
    scenes: dict[str, list[Thing]] = {}
    objects: list[ObjectRecord] = []
    targets: list[TargetRecord] = []
    outputs: dict[str, dict[str, list[str]]] = {system: {} for system in SYSTEMS}
    for picture_id, split, scene, random in lay_out_all(pictures, seed):
        scenes[picture_id] = scene
        for thing in scene:
            key = str(len(objects) + 1)
            objects.append(ObjectRecord(key, picture_id, thing.solid.shape, thing.box, mask=[thing.polygon]))
            texts = references(thing, scene, random)
            phrasings = [ReferenceRecord(f"{key}-{n}", text, text) for n, text in enumerate(texts, 1)]
            targets.append(TargetRecord(key, key, split, phrasings))
            for system, speak in SPEAKERS.items():
                outputs[system][key] = [speak(thing, scene, random)]

    def draw(lacking: Sequence[PictureRecord]) -> dict[str, str]:
        shown = tqdm(lacking, "Drawing scenes", unit="scene", delay=2, mininterval=1)
        return {picture.id: keep_copy(_jpeg(scenes[picture.id]), "jpg") for picture in shown}

    frames = [PictureRecord(key, f"scene-{key}.jpg", WIDTH, HEIGHT) for key in scenes]
    dataset = store_dataset(name, DatasetRecords(frames, objects, targets), draw).dataset
    for system, sets in outputs.items():
        store_outputs(dataset, system, sets)
    return dataset


def _jpeg(scene: Sequence[Thing]) -> bytes:
    content = io.BytesIO()
    paint(scene).save(content, "JPEG", quality=92, subsampling=0)
    return content.getvalue()


def add_set_systems(dataset: Dataset) -> None:
    """Add systems with a set for each target of `SPLIT`, to what `create_shapes` makes by default.

    The same call again changes nothing.
    """
    things = [(split, thing, scene) for _, split, scene, _ in lay_out_all() for thing in scene]
    for system, variety in VARIETIES.items():
        sets = {
            str(key): varied_set(thing, scene, variety, Random(f"{system}/{key}"))
            for key, (split, thing, scene) in enumerate(things, start=1)
            if split == SPLIT
        }
        store_outputs(dataset, system, sets)
