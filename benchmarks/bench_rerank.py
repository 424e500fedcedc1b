"""What reranking gains on RefCOCO, by the listener that reranked and by one that was trained apart.

    python -m benchmarks.bench_rerank [HOME]

HOME keeps the dataset and the two listeners for a second run.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.scores.uncertainty import difference, share_interval
from benchmarks.real_data import REFCOCO, real_data

SAMPLES = 2000
MANAGE = Path(__file__).parents[1] / "manage.py"
LISTENERS = {"geo1": ["--seed=1", "--epochs=8"], "geo2": ["--seed=2", "--epochs=4"]}
"""The first reranks."""


def refstudy(home: Path, *words: str) -> str:
    environment = os.environ | {"REFSTUDY_HOME": str(home)}
    command = [sys.executable, str(MANAGE), *words]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def prepare(home: Path) -> None:
    listed = json.loads(refstudy(home, "list", "--format", "json"))
    if not listed["datasets"]:
        with tempfile.TemporaryDirectory() as unpacked, zipfile.ZipFile(real_data(REFCOCO)) as archive:
            archive.extractall(unpacked)
            refstudy(home, "import_dataset", "refcoco", f"{unpacked}/refcoco")
    for name, own in LISTENERS.items():
        if not any(each["name"] == name and each["trained"] for each in listed["models"]):
            refstudy(home, "train", "refcoco", name, "--arch=listener", "--features=geometry", *own)


def measure(home: Path, split: str, speaker: str) -> None:
    speak = ["generate", "refcoco", speaker, "--split", split, "--n", "10", "--replace"]
    refstudy(home, *speak, "--system", "candidates")
    refstudy(home, *speak, "--system", "reranked", "--rerank", "geo1")
    print(speaker)
    for listener in LISTENERS:
        score = ["score", "refcoco", "reranked", "candidates", "human", "--split", split, "--no-meteor"]
        found = json.loads(refstudy(home, *score, "--listener", listener, "--format", "json"))
        for name, each in found["systems"].items():
            cider = "" if each["cider"] is None else f", CIDEr {each['cider']:.3f}"
            print(f"{split} {listener} {name:11} n = {each['n']}: {each['listener']:.1%}{cider}")
        gain = next(row for row in found["comparisons"] if row["metric"] == "listener")
        ends = ", ".join(f"{100 * gain[end]:.1f}" for end in ("low", "high"))
        print(f"{split} {listener} gain {100 * gain['difference']:.1f} [{ends}]", flush=True)


def calibrate(items: pd.DataFrame) -> None:
    """Print how often samples of pictures give intervals that cover the whole split's figures."""
    table = items.pivot_table("listener", ["image_id", "ref_id"], "system")
    own, gaps = table["reranked"].to_numpy(), (table["reranked"] - table["human"]).to_numpy()
    pictures, random = list(table.groupby("image_id").indices.values()), np.random.default_rng(1)
    for size in (10, 25, 125):
        covered = np.zeros(2)
        for _ in range(SAMPLES):
            drawn = [pictures[at] for at in random.integers(len(pictures), size=size)]
            rows, labels = np.concatenate(drawn), np.repeat(range(size), list(map(len, drawn)))
            ends = np.array([share_interval(own[rows], labels), difference(gaps[rows], labels).interval()])
            truth = np.array([own.mean(), gaps.mean()])
            covered += (ends[:, 0] <= truth) & (truth <= ends[:, 1])
        print(f"{size} pictures: a score's and a difference's cover {covered / SAMPLES}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        prepare(home := Path(sys.argv[1] if sys.argv[1:] else scratch))
        for speaker, split in product(("voa-fitted", "voa"), ("testA", "testB")):
            measure(home, split, speaker)
        last = ["score", "refcoco", "reranked", "human", "--split=testB", "--no-meteor", "--listener=geo2"]
        refstudy(home, *last, "--out", scratch)
        calibrate(pd.read_csv(Path(scratch) / "item_scores.csv"))


if __name__ == "__main__":
    main()
