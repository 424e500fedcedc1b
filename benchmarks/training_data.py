"""Examples for the generators without a database: a UNC folder, or drawn scenes."""

import io
import os
from collections import defaultdict
from pathlib import Path

import django

from evalsite.corpus.readers.unc import read_unc
from evalsite.demo.scenes import layout
from evalsite.demo.scenes.painting import paint
from evalsite.demo.scenes.wording import references
from generators.examples import Example, Thing


def unc_examples(folder: Path) -> dict[str, list[Example]]:
    """By split. A picture's name is its file's."""
    records = read_unc(folder)
    pictures = {picture.id: picture for picture in records.pictures}
    objects = {each.id: each for each in records.objects}
    scenes: dict[str, dict[str, Thing]] = defaultdict(dict)
    for each in records.objects:
        if not each.crowd:
            scenes[each.picture_id][each.id] = Thing(each.category, each.box)
    splits = defaultdict(list)
    for target in records.targets:
        own = objects[target.object_id]
        _, name, width, height = pictures[own.picture_id]
        others = [thing for key, thing in scenes[own.picture_id].items() if key != own.id]
        texts = [reference.text for reference in target.references]
        thing = Thing(own.category, own.box)
        splits[target.split].append(Example(target.id, name, width, height, thing, others, texts))
    return splits


class Scenes:
    """The demo's scenes, so many for each split."""

    def __init__(self, counts: dict[str, int]) -> None:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
        django.setup()
        from evalsite.demo.corpus import lay_out_all

        self.splits: dict[str, list[Example]] = defaultdict(list)
        self.scenes: dict[str, list[layout.Thing]] = {}
        self.targets: dict[str, layout.Thing] = {}
        for _, split, scene, random in lay_out_all(counts):
            name = f"{split}-{len(self.splits[split])}"
            self.scenes[name] = scene
            things = [Thing(thing.solid.shape, thing.box) for thing in scene]
            for index, thing in enumerate(scene):
                key, others = f"{name}-{index}", things[:index] + things[index + 1 :]
                self.targets[key] = thing
                texts = references(thing, scene, random)
                example = Example(key, name, layout.WIDTH, layout.HEIGHT, things[index], others, texts)
                self.splits[split].append(example)

    def open_picture(self, name: str) -> io.BytesIO:
        content = io.BytesIO()
        paint(self.scenes[name]).save(content, "JPEG", quality=92, subsampling=0)
        content.seek(0)
        return content
