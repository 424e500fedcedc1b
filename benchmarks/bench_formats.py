"""Importing a UNC dataset and a CSV of outputs at 1 and 10 times RefCOCO. Needs REFSTUDY_TEST_DATA.

Each is one fresh process, beside one that only parses the same files and keeps the result. Times are
CPU times of the whole process, so the import's include starting Django and making the database.
"""

import csv
import json
import pickle
import sys
import zipfile
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.processes import MANAGE, cost
from benchmarks.real_data import REFCOCO, real_data

SCALES = (1, 10)
STEP = 10**7
PARSE_UNC = (
    "import json, pickle; kept = json.load(open('instances.json')), pickle.load(open('refs(unc).p', 'rb'))"
)
PARSE_CSV = "import csv; kept = list(csv.reader(open('outputs.csv', newline='', encoding='utf-8')))"


def shifted(rows: list[dict[str, Any]], copy: int, *keys: str) -> list[dict[str, Any]]:
    for row in rows:
        for key in keys:
            row[key] += copy * STEP
    return rows


def write_copies(source: Path, folder: Path, copies: int) -> None:
    """RefCOCO several times over under new ids, and every one of its expressions as outputs."""
    whole: dict[str, list[Any]] = {"images": [], "annotations": []}
    refs = []
    with zipfile.ZipFile(source) as archive:
        for copy in range(copies):
            instances = json.loads(archive.read("refcoco/instances.json"))
            whole["categories"] = instances["categories"]
            for image in shifted(instances["images"], copy, "id"):
                whole["images"].append(image | {"file_name": f"COCO_train2014_{image['id']:012}.jpg"})
            whole["annotations"] += shifted(instances["annotations"], copy, "id", "image_id")
            some = pickle.loads(archive.read("refcoco/refs(unc).p"))
            refs += shifted(some, copy, "ref_id", "ann_id", "image_id")
            shifted([each for ref in some for each in ref["sentences"]], copy, "sent_id")
    (folder / "instances.json").write_text(json.dumps(whole))
    (folder / "refs(unc).p").write_bytes(pickle.dumps(refs, protocol=2))
    with (folder / "outputs.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ((ref["ref_id"], each["sent"]) for ref in refs for each in ref["sentences"])
        csv.writer(file).writerows([("ref_id", "sent"), *rows])


def compare(label: str, folder: Path, parse: str, *command: str) -> None:
    (peer, peer_peak), (ours, peak) = cost(folder, "-c", parse), cost(folder, str(MANAGE), *command)
    print(
        f"{label}: parse {peer:.2f} s, import {ours:.1f} s, ratio {ours / peer:.1f}; "
        f"peak {peer_peak:.2f} GB and {peak:.2f} GB, ratio {peak / peer_peak:.1f}",
        flush=True,
    )


def main() -> None:
    source = real_data(REFCOCO)
    for scale in SCALES:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            # A child's peak memory starts at its parent's, so this process has to stay small.
            writer = Process(target=write_copies, args=(source, folder, scale))
            writer.start()
            writer.join()
            if writer.exitcode:
                sys.exit("The files could not be made.")
            print({each.name: f"{each.stat().st_size / 1e6:.0f} MB" for each in folder.iterdir()})
            compare(f"UNC x{scale}", folder, PARSE_UNC, "import_dataset", "big", scratch)
            compare(f"CSV x{scale}", folder, PARSE_CSV, "import_outputs", "big", "ours", "outputs.csv")


if __name__ == "__main__":
    main()
