"""Importing all of RefCOCO, against only parsing its two files. Needs REFSTUDY_TEST_DATA.

Each is timed as a fresh process, in turns. The import's time includes starting Django and making the
database; the peer's includes nothing but `json.load` and `pickle.load`.
"""

import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

MANAGE = Path(__file__).parent.parent / "manage.py"
ROUNDS = 3
MOST_TIMES_PARSING = 10
MOST_BYTES = 2 * 10**9

PARSE = """
import json, pickle, sys, time
start = time.perf_counter()
with open(sys.argv[1] + "/instances.json") as instances, open(sys.argv[1] + "/refs(unc).p", "rb") as refs:
    kept = json.load(instances), pickle.load(refs)
print(time.perf_counter() - start)
"""


def parse(folder: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PARSE, folder]))


def import_once(folder: Path) -> tuple[float, int]:
    """Seconds, and peak memory in bytes."""
    with TemporaryDirectory() as home:
        environment = os.environ | {"REFSTUDY_HOME": home}
        environment.pop("DATABASE_URL", None)
        command = [sys.executable, str(MANAGE), "import_dataset", "refcoco", str(folder)]
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(output)
        return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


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
        f"(limit {MOST_TIMES_PARSING}), peak {peak / 1e9:.2f} GB (limit {MOST_BYTES / 1e9:g})"
    )
    return bool(ratio < MOST_TIMES_PARSING and peak < MOST_BYTES)


def main() -> None:
    data = os.environ.get("REFSTUDY_TEST_DATA") or sys.exit("Set REFSTUDY_TEST_DATA to the test data folder.")
    with TemporaryDirectory() as scratch:
        with zipfile.ZipFile(Path(data) / "text" / "full-unc-layout" / "refcoco.zip") as archive:
            archive.extractall(scratch)
        folder = Path(scratch) / "refcoco"
        within = measure("RefCOCO without masks", folder)
        add_masks(folder / "instances.json")
        within &= measure("RefCOCO with made-up masks", folder)
    sys.exit(0 if within else "Over a limit.")


if __name__ == "__main__":
    main()
