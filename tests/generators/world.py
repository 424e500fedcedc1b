"""A tiny world: two things of one type side by side, called by their side and colour."""

import io
from random import Random

import torch
from PIL import Image, ImageDraw

from generators.decoders import parse_decoder
from generators.examples import Example, Thing
from generators.features.extraction import Workplace
from generators.inference import speak
from generators.observer import Observer
from generators.settings import resolve
from generators.training.run import train

BOXES = {"left": (5, 10, 30, 30), "right": (60, 10, 30, 30)}


def examples(count, seed=0, categories=("cat", "dog"), wording=("{side} {category}", "{category} on {side}")):
    random = Random(seed)
    made = []
    for number in range(count):
        category, colour = random.choice(categories), random.choice(("red", "blue"))
        side, other = random.sample(sorted(BOXES), 2)
        texts = [each.format(side=side, category=category, colour=colour) for each in wording]
        target, rival = Thing(category, BOXES[side]), Thing(category, BOXES[other])
        made.append(Example(f"{seed}-{number}", f"{colour}/{side}", 100, 50, target, [rival], texts))
    return made


def open_picture(name):
    colour, side = name.split("/")
    picture = Image.new("RGB", (100, 50), "grey")
    x, y, width, height = BOXES[side]
    ImageDraw.Draw(picture).rectangle((x, y, x + width, y + height), colour)
    return as_file(picture, "PNG")


def as_file(picture, kind, **options):
    content = io.BytesIO()
    picture.save(content, kind, **options)
    content.seek(0)
    return content


def tiny(start=None, **given):
    small = {"features": "geometry", "width": 16, "layers": 1, "epochs": 2, "batch_size": 8, "warmup": 0}
    given |= {"weights": str(given["weights"])} if "weights" in given else {}
    return resolve(small | given, targets=32, start=start)


def fit(folder, settings=None, training=None, validation=None, start=None, **options):
    training = examples(32) if training is None else training
    validation = examples(8, seed=1) if validation is None else validation
    return train(settings or tiny(), training, validation, folder, workplace(folder, **options), start)


def said(folder, targets, spec="greedy", n=1, seed=1, **options):
    return speak(folder, targets, [parse_decoder(spec)], workplace(folder, **options), n=n, seed=seed).sets[0]


def workplace(folder, **changes):
    usual = Workplace(folder.parent / "cache", open_picture, torch.device("cpu"), Observer())
    return usual._replace(**changes)


class Stopped(Exception):
    pass


class Listener(Observer):
    """Keeps the log, and stops the work at the given report of progress."""

    def __init__(self, stop_at=None):
        self.lines, self.reports, self.stop_at = [], [], stop_at

    def progress(self, stage, done, total):
        self.reports.append((stage, done, total))
        if len(self.reports) == self.stop_at:
            raise Stopped

    def log(self, line):
        self.lines.append(line)
