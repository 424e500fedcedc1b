"""Having a trained model describe targets."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch

from generators.checkpoints import read_best
from generators.decoders import Decoder
from generators.decoding import decode
from generators.devices import Room
from generators.examples import Example, Spoken
from generators.features.extraction import Workplace
from generators.features.inputs import Inputs
from generators.manifest import Manifest
from generators.models import build_model
from generators.models.config import ModelConfig
from generators.models.speaker import Speaker
from generators.observer import Observer
from generators.seeds import seed_from
from generators.vocabulary import Vocabulary

BATCH = 64


def speak(
    folder: Path,
    examples: Sequence[Example],
    decoders: Sequence[Decoder],
    place: Workplace,
    *,
    n: int,
    seed: int,
) -> Spoken:
    """Give `n` expressions for each example from each decoder, by the best weights so far in `folder`."""
    manifest, best, weights = read_best(folder)
    origin = {"checkpoint": best.checkpoint}
    if not examples:
        return Spoken([{} for _ in decoders], origin)
    inputs, observer = Inputs(examples, manifest.settings, manifest.scales, place), place.observer
    model = model_for(manifest, inputs)
    model.load_state_dict(weights)
    said = say(model, inputs, Vocabulary.of(manifest), decoders, n, seed, Room(BATCH, observer), observer)
    ids = [example.id for example in examples]
    return Spoken([dict(zip(ids, sets, strict=True)) for sets in said], origin)


def model_for(manifest: Manifest, inputs: Inputs) -> Speaker:
    """Build the untrained network, on the device of `inputs`."""
    target, regions = inputs.batch([0])
    vocabulary = Vocabulary.of(manifest)
    config = ModelConfig(
        vocabulary=len(vocabulary),
        target_size=target.shape[1],
        regions=regions.shape[1],
        region_size=regions.shape[2],
        max_length=manifest.settings.max_length + 1,
        **manifest.settings.model_dump(include={"arch", "width", "layers", "heads", "dropout", "connection"}),
    )
    model = build_model(config)
    model.banned[vocabulary.erased()] = True
    return model.to(target.device)


def say(
    model: Speaker,
    inputs: Inputs,
    vocabulary: Vocabulary,
    decoders: Sequence[Decoder],
    n: int,
    seed: int,
    room: Room,
    observer: Observer,
    stage: str = "Generating",
) -> list[list[list[str]]]:
    """Give each example's expressions, for each decoder."""
    total = len(inputs.examples)

    def batch(start: int, size: int) -> list[list[list[str]]]:
        rows = range(start, min(start + size, total))
        features = inputs.batch(rows)
        seeds = [seed_from(seed, inputs.examples[row].id) for row in rows]
        # Never in bfloat16, whose rounding would make the text depend on the card and the batch.
        with torch.no_grad():
            decoded = decode(model, model.encode(features), decoders, n, seeds)
        # The last place is the end token's, so a word there is one too many.
        return [vocabulary.texts(each[..., :-1]) for each in decoded]

    model.eval()
    said: list[list[list[str]]] = [[] for _ in decoders]
    done = 0
    while done < total:
        for sets, more in zip(said, room.fit(partial(batch, done)), strict=True):
            sets += more
        done = min(done + room.size, total)
        observer.progress(stage, done, total)
    return said
