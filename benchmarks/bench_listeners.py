"""How often trained listeners find the target of RefCOCO's references and of real systems' expressions.

    python -m benchmarks.bench_listeners FOLDER

FOLDER keeps the listeners and SigLIP's crops, so a second run only scores.
"""

import argparse
import tempfile
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks import refcoco_text
from benchmarks.real_data import REFCOCO, real_data
from benchmarks.training_data import unc_examples
from generators.examples import Example
from generators.features.extraction import Workplace
from generators.listeners.listening import TrainedListener
from generators.listeners.siglip import Siglip
from generators.listeners.training import train
from generators.manifest import read_manifest
from generators.observer import Observer
from generators.queries import Query
from generators.settings import resolve

RESAMPLES = 2000


class Printer(Observer):
    def log(self, line: str) -> None:
        print(f"  {line}", flush=True)


class Bench:
    def __init__(self, folder: Path) -> None:
        files = {path.name: path for path in real_data("refcoco-real/images").rglob("*.jpg")}
        cpu = torch.device("cpu")
        self.place = Workplace(folder / "features", lambda name: files[name].open("rb"), cpu, Printer())
        self.folder, self.siglip = folder, Siglip(self.place)

    def listener(
        self, name: str, training: list[Example], val: list[Example], start: str = "", **given: Any
    ) -> TrainedListener:
        parent = self.folder / start if start else None
        theirs = read_manifest(parent) if parent else None
        settings = resolve(
            {"arch": "listener", **given}, targets=len(training), start=theirs.settings if theirs else None
        )
        began = time.process_time()
        train(settings, training, val, self.folder / name, self.place, parent, self.siglip)
        print(f"Trained {name} in {time.process_time() - began:.0f} CPU seconds.", flush=True)
        return TrainedListener(self.folder / name, self.place, self.siglip)


def hits(listener: TrainedListener, examples: Sequence[Example]) -> np.ndarray:
    queries = [
        Query(text, each.picture, each.width, each.height, [*each.others, each.target])
        for each in examples
        for text in each.references
    ]
    pairs = zip(listener.listen(queries), queries, strict=True)
    return np.array([choice.chosen == len(query.things) - 1 for choice, query in pairs], float)


def with_interval(values: np.ndarray, examples: Sequence[Example]) -> str:
    """Gives the mean over texts in percent, with a 95% interval from resampling whole pictures."""
    _, pictures = np.unique([each.picture for each in examples for _ in each.references], return_inverse=True)
    sums, counts = np.bincount(pictures, values), np.bincount(pictures)
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.percentile(100 * sums[drawn].sum(1) / counts[drawn].sum(1), [2.5, 97.5])
    return f"{100 * values.mean():.1f} [{low:.1f}, {high:.1f}]"


def row(title: str, values: np.ndarray, examples: Sequence[Example]) -> None:
    print(f"{title:52} n = {len(values):5}  {with_interval(values, examples)}", flush=True)


def blinded(examples: Sequence[Example]) -> list[Example]:
    return [each._replace(references=["it"] * len(each.references)) for each in examples]


def on_refcoco(bench: Bench, splits: dict[str, list[Example]], val: list[Example]) -> TrainedListener:
    listener = bench.listener("geometry", splits["train"], val)
    blind = bench.listener("blind", blinded(splits["train"]), blinded(val), epochs=1)
    sample = splits["train"][::10]
    row("train: a tenth of the references", hits(listener, sample), sample)
    zarriess = refcoco_text.zarriess(refcoco_text.targets())
    for split in ("testA", "testB"):
        examples = splits[split]
        chance = np.array([1 / (1 + len(each.others)) for each in examples for _ in each.references])
        row(f"{split}: chance", chance, examples)
        row(f"{split}: text-blind", hits(blind, blinded(examples)), examples)
        row(f"{split}: references", hits(listener, examples), examples)
        systems = {"UNC": refcoco_text.unc(split), "Zarrieß": zarriess, "IREG": refcoco_text.ireg(split)}
        for name, said in systems.items():
            spoken = [each._replace(references=said.get(int(each.id), [])) for each in examples]
            row(f"{split}: {name}", hits(listener, spoken), spoken)
    return listener


def on_photographs(
    bench: Bench, training: list[Example], held: list[Example], large: TrainedListener
) -> None:
    """No validation split is given, so that nothing is chosen on the expressions that are scored."""
    pairs = {
        "all of RefCOCO": (large, bench.listener("siglip-from", training, [], start="geometry")),
        "these pictures alone": (
            bench.listener("small", training, []),
            bench.listener("siglip-small", training, [], features="siglip"),
        ),
    }
    for title, listeners in pairs.items():
        without, with_siglip = (hits(each, held) for each in listeners)
        row(f"geometry from {title}", without, held)
        row("  with SigLIP", with_siglip, held)
        row("  gain", with_siglip - without, held)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    bench = Bench(parser.parse_args().folder)
    with tempfile.TemporaryDirectory() as unpacked, zipfile.ZipFile(real_data(REFCOCO)) as archive:
        archive.extractall(unpacked)
        splits = unc_examples(Path(unpacked) / "refcoco")
    real = unc_examples(real_data("refcoco-real/refcoco"))
    held = [each for split, examples in real.items() if split != "train" for each in examples]
    pictures = {each.picture for each in held}
    assert not pictures & {each.picture for each in splits["train"]}
    large = on_refcoco(bench, splits, [each for each in splits["val"] if each.picture not in pictures])
    on_photographs(bench, real["train"], held, large)


if __name__ == "__main__":
    main()
