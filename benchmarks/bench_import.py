"""Importing all of RefCOCO, against only parsing its two files. Needs REFSTUDY_TEST_DATA.

Each is timed as a fresh process, in turns. The import's time includes starting Django and making the
database; the peer's includes nothing but `json.load` and `pickle.load`.
"""

import json
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import MANAGE, cost
from benchmarks.real_data import REFCOCO, real_data

ROUNDS = 3
MOST_TIMES_PARSING = 10
MOST_GB = 2

PARSE = """
import json, pickle, sys, time
start = time.perf_counter()
with open(sys.argv[1] + "/instances.json") as instances, open(sys.argv[1] + "/refs(unc).p", "rb") as refs:
    kept = json.load(instances), pickle.load(refs)
print(time.perf_counter() - start)
"""


def parse(folder: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PARSE, folder]))


def import_once(folder: Path) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    with TemporaryDirectory() as scratch:
        start = time.perf_counter()
        _, peak = cost(Path(scratch), str(MANAGE), "import_dataset", "refcoco", str(folder))
        return time.perf_counter() - start, peak


def add_masks(path: Path) -> None:
    """The test copy has no masks. These bring instances.json to about the published 120 MB."""
    random = Random(1)
    document = json.loads(path.read_bytes())
    polygons = [[[round(random.uniform(0, 480), 2) for _ in range(60)]] for _ in range(1000)]
    for annotation in document["annotations"]:
        annotation["segmentation"] = random.choice(polygons)
    with path.open("w") as file:
        json.dump(document, file)


def measure(label: str, folder: Path) -> bool:
    parsing, imports = zip(*((parse(folder), import_once(folder)) for _ in range(ROUNDS)), strict=True)
    seconds, peak = median(each for each, _ in imports), max(each for _, each in imports)
    ratio = seconds / median(parsing)
    print(
        f"{label}: parse {median(parsing):.1f} s, import {seconds:.1f} s, ratio {ratio:.1f} "
        f"(limit {MOST_TIMES_PARSING}), peak {peak:.2f} GB (limit {MOST_GB})"
    )
    return bool(ratio < MOST_TIMES_PARSING and peak < MOST_GB)


def main() -> None:
    with TemporaryDirectory() as scratch:
        with zipfile.ZipFile(real_data(REFCOCO)) as archive:
            archive.extractall(scratch)
        folder = Path(scratch) / "refcoco"
        within = measure("RefCOCO without masks", folder)
        add_masks(folder / "instances.json")
        within &= measure("RefCOCO with made-up masks", folder)
    sys.exit(0 if within else "Over a limit.")


if __name__ == "__main__":
    main()
