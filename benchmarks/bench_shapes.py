"""Each architecture on the demo's drawn scenes, with `--features pixels` and default settings.

An expression is right if the tests' literal reader, which knows nothing of how references are made, picks
out its target and nothing else.
"""

import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.training_data import Scenes
from generators.decoders import parse_decoder
from generators.devices import choose_device
from generators.features.extraction import Workplace
from generators.inference import speak
from generators.observer import Observer
from generators.settings import resolve
from generators.training.run import train

SCENES = {"train": 120, "val": 20, "testA": 60, "testB": 60}
SEEDS = (1, 2, 3)
FLOOR = 0.9


def share_right(drawn: Scenes, arch: str, seed: int, scratch: Path) -> float:
    # It imports Django's models, which needs the set-up that drawing scenes has done.
    listener = import_module("tests.demo.test_scenes").listener
    training, held_out = drawn.splits["train"], drawn.splits["testA"] + drawn.splits["testB"]
    settings = resolve({"arch": arch, "features": "pixels", "seed": seed}, targets=len(training))
    folder, greedy = scratch / f"{arch}-{seed}", [parse_decoder("greedy")]
    place = Workplace(scratch, drawn.open_picture, choose_device("auto"), Observer())
    train(settings, training, drawn.splits["val"], folder, place)
    [said] = speak(folder, held_out, greedy, place, n=1, seed=1).sets
    right = [listener(said[x.id][0], drawn.scenes[x.picture]) == [drawn.targets[x.id]] for x in held_out]
    return sum(right) / len(right)


def main(scratch: Path) -> None:
    drawn = Scenes(SCENES)
    print({split: len(examples) for split, examples in drawn.splits.items()})
    shares = []
    for arch in ("lstm", "lstm-att", "transformer"):
        for seed in SEEDS:
            began = time.process_time()
            shares.append(share_right(drawn, arch, seed, scratch))
            print(
                f"{arch}, seed {seed}: {shares[-1]:.1%} right, {time.process_time() - began:.0f} s",
                flush=True,
            )
    if min(shares) < FLOOR:
        sys.exit(f"A model got less than {FLOOR:.0%} right.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
