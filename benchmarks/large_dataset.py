"""A seeded dataset of any size, whose pictures share one small file."""

import random
from collections.abc import Iterable
from io import BytesIO

from PIL import Image

from evalsite.corpus.bulk import insert
from evalsite.corpus.copies import keep_copy
from evalsite.corpus.models import HUMAN, Dataset, Expression, System
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord, ReferenceRecord, TargetRecord
from evalsite.corpus.store import store_dataset
from evalsite.storage.database import writing

SIZE = (160, 120)
SPLITS = ["testA", "testB"]
SYSTEMS = {"beam": 0.75, "greedy": 0.7, "sampled": 0.55, HUMAN: 0.85}
"""How often each one's expressions are understood."""

CATEGORIES = ["person"] * 8 + ["car", "chair", "dog", "cup", "bowl", "horse", "pizza", "bus", "bear", "vase"]
LOOKS = ["red", "blue", "green", "white", "black", "striped", "small", "large", "tall", "blurry", "dark"]
PLACES = ["on the left", "on the right", "in front", "at the back", "in the middle", "by the wall", "on top"]


def systems_of(count: int) -> dict[str, float]:
    """`SYSTEMS`, and as many further ones as make up the count."""
    return SYSTEMS | {f"sweep-{n}": 0.55 + 0.25 * n / count for n in range(count - len(SYSTEMS))}


def large_dataset(name: str, targets: int, texts: int = 1, systems: Iterable[str] = SYSTEMS) -> Dataset:
    """`targets` in each split, a picture each. No two systems say the same of one."""
    chance = random.Random(1)
    pictures, objects, described = [], [], []
    said: dict[str, list[tuple[str, int, str]]] = {system: [] for system in systems if system != HUMAN}
    references = max(texts, 3)
    for number in range(targets * len(SPLITS)):
        key = str(number + 1)
        pictures.append(PictureRecord(key, f"{key}.png", *SIZE))
        scene = [_thing(f"{key}-{n}", key, chance) for n in range(chance.randint(2, 6))]
        objects += scene
        ways = chance.sample(range(len(LOOKS) * len(PLACES)), references + texts * len(said))
        phrases = (f"{LOOKS[n % len(LOOKS)]} {scene[0].category} {PLACES[n // len(LOOKS)]}" for n in ways)
        own = [ReferenceRecord(f"{key}-{n}", *[next(phrases)] * 2) for n in range(references)]
        described.append(TargetRecord(key, scene[0].id, SPLITS[number % len(SPLITS)], own))
        for rows in said.values():
            rows += [(key, position, next(phrases)) for position in range(texts)]

    encoded = BytesIO()
    Image.new("RGB", SIZE, "grey").save(encoded, "PNG")
    file = keep_copy(encoded.getvalue(), "png")
    records = DatasetRecords(pictures, objects, described)
    dataset = store_dataset(name, records, lambda lacking: {each.id: file for each in lacking}).dataset
    keys = dict(dataset.targets.values_list("source_id", "pk"))
    with writing():
        for system, rows in said.items():
            pk = System.objects.create(dataset=dataset, name=system).pk
            columns = ["system_id", "target_id", "position", "text"]
            insert(Expression, columns, ((pk, keys[key], position, text) for key, position, text in rows))
    return dataset


def _thing(key: str, picture: str, chance: random.Random) -> ObjectRecord:
    x, y, width, height = (round(chance.uniform(*ends), 2) for ends in [(5, 100), (5, 60), *[(20, 50)] * 2])
    return ObjectRecord(key, picture, chance.choice(CATEGORIES), (x, y, width, height))
