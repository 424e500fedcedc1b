"""Cross-entropy, then SCST and multi-sample from it, on all of RefCOCO's boxes. Needs REFSTUDY_TEST_DATA.

Every setting is the default for `--arch lstm --features geometry --epochs 3`. Name a folder as the argument
to keep the models there, so that a second run goes on from the first.
"""

import sys
import tempfile
import zipfile
from pathlib import Path
from typing import IO

import pandas as pd

from analysis.scores import cider, corpus_scores
from analysis.scores.report import Outputs, Target, score_report
from benchmarks.real_data import REFCOCO, real_data
from benchmarks.training_data import unc_examples
from generators.decoders import parse_decoder
from generators.devices import choose_device
from generators.features.extraction import Workplace
from generators.history import read_history
from generators.inference import speak
from generators.observer import Observer
from generators.settings import resolve
from generators.training.run import train

RUNS: dict[str, dict[str, object]] = {
    "cross-entropy": {},
    "scst-1": {"objective": "scst", "samples": 1},
    "scst": {"objective": "scst"},
    "multi-sample": {"objective": "multi-sample"},
}
SPLITS = ("val", "testA", "testB")
FLOORS = {"testA": 0.50, "testB": 1.35}
"""For cross-entropy's CIDEr."""


class Printer(Observer):
    def log(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)


def no_picture(name: str) -> IO[bytes]:
    raise FileNotFoundError(name)


def main(scratch: Path, models: Path) -> None:
    with zipfile.ZipFile(real_data(REFCOCO)) as archive:
        archive.extractall(scratch)
    data = unc_examples(scratch / "refcoco")
    given = {"arch": "lstm", "features": "geometry", "epochs": 3}
    first = resolve(given, targets=len(data["train"]))
    place = Workplace(scratch, no_picture, choose_device("auto"), Printer())
    items, said, rows = {}, {}, []
    for objective, changes in RUNS.items():
        folder, start = models / objective, None if objective == first.objective else models / first.objective
        settings = resolve(given | changes, targets=len(data["train"]), start=first if start else None)
        result = train(settings, data["train"], data["val"], folder, place, start)
        print(f"\n{objective}, best epoch {result['best_epoch']}")
        print(pd.DataFrame(read_history(folder)).to_string(index=False))
        for split in SPLITS:
            greedy = [parse_decoder("greedy")]
            spoken = speak(folder, data[split], greedy, place, n=1, seed=1)
            sets, references = list(spoken.sets[0].values()), [each.references for each in data[split]]
            items[objective, split] = cider(sets, references)
            said[objective, split] = Outputs(spoken.sets[0])
            scores = corpus_scores(sets, references)
            row = {"split": split, "n": len(sets), "objective": objective}
            distinct = len({text for [text] in sets})
            rows.append(row | {"cider": scores["cider"], "bleu1": scores["bleu1"], "distinct": distinct})
    print(
        "", pd.DataFrame(rows).sort_values("split", kind="stable").round(3).to_string(index=False), sep="\n"
    )
    for split in FLOORS:
        targets = [Target(each.id, each.picture, each.references) for each in data[split]]
        report = score_report(targets, {name: said[name, split] for name in RUNS}, "refcoco", split)
        print("", report.tables["score_comparisons"].to_text(), sep="\n")
    if any(items[first.objective, split].mean() < floor for split, floor in FLOORS.items()):
        sys.exit(f"Cross-entropy fell short of {FLOORS}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), Path(sys.argv[1] if len(sys.argv) > 1 else temporary))
