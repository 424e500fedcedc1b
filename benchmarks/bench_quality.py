"""Do the default rules exclude spammers and keep honest workers? Needs REFSTUDY_TEST_DATA.

Simulated workers, a fifth of them spammers, fill studies through the product's own protocol. Simulated
readers find references clearer than people do, so in the "ambiguous" rows every text on 15% of the pictures
fits all objects alike. The last table tries the rule for passing a check on boxes that people drew.

Usage: python -m benchmarks.bench_quality [STUDIES_PER_ROW]
"""

import csv
import os
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command
from scipy.stats import binom

from analysis.boxes import iou
from benchmarks.real_data import real_data

SPAMMERS, AMBIGUOUS = 0.2, 0.15
LEAST_CAUGHT, MOST_WRONGED = 0.9, 0.05
DESIGNS: dict[str, dict[str, object]] = {
    "locate": {"checks": 4},
    "rate-set": {"checks": 6, "set_size": 3},
}
Words = dict[tuple[float, ...], set[str]]


def fill(dataset: str, task: str, ambiguous: float, seed: int) -> tuple[Counter[str], Counter[str]]:
    from evalsite.crowd import lifecycle
    from evalsite.storage.database import writing
    from evalsite.studies.models import Study
    from evalsite.studies.progress import progress_of
    from evalsite.studies.simulation.crowd import fill_directly
    from evalsite.studies.simulation.persona import words_of_references
    from evalsite.studies.simulation.spammers import caught
    from evalsite.studies.study_file import parse_design

    @cache
    def knowledge(picture: int) -> Words:
        words = words_of_references(picture)
        is_ambiguous = Random(f"{seed}:{picture}").random() < ambiguous
        return dict.fromkeys(words, set().union(*words.values())) if is_ambiguous else words

    name = f"{dataset}-{task}-{ambiguous}-{seed}"
    keys = {"name": name, "task": task, "dataset": dataset, "splits": ["train"], "seed": seed}
    # The rules read checks alone, so short assignments give the same answer sooner.
    keys |= {"systems": ["human"], "targets": 20, "batch": 1, "judgments": 2}
    kinds: dict[str, str] = {}
    with writing():
        lifecycle.save_draft(parse_design(keys | DESIGNS[task]))
        study = Study.objects.get(pk=lifecycle.open_subject(name).pk)
        fill_directly(name, knowledge, spammers=SPAMMERS, seed=name, on_join=kinds.__setitem__)
    if (made := progress_of(study)).filled < made.slots:
        sys.exit(f"{name} did not fill.")
    return caught(study, kinds)


def simulated(data: Path, studies: int) -> bool:
    from evalsite.corpus.datasets import import_dataset
    from evalsite.demo.corpus import create_shapes
    from evalsite.studies.simulation.persona import HONEST

    create_shapes("shapes", {"train": 80})
    import_dataset("refcoco", data / "refcoco-real" / "refcoco")
    met = True
    for dataset, ambiguous in (("shapes", 0), ("refcoco", 0), ("refcoco", AMBIGUOUS)):
        for task in DESIGNS:
            counts = [fill(dataset, task, ambiguous, seed) for seed in range(studies)]
            excluded, came = (sum(each, Counter[str]()) for each in zip(*counts, strict=True))
            wronged, honest = excluded.pop(HONEST, 0), came.pop(HONEST)
            print(
                f"{dataset}{', ambiguous' * bool(ambiguous)}, {task}: excluded {excluded.total()} of "
                f"{came.total()} spammers ({excluded.total() / came.total():.1%}) and {wronged} of {honest} "
                f"honest workers ({wronged / honest:.1%}); missed {dict(came - excluded)}",
                flush=True,
            )
            within = excluded.total() >= LEAST_CAUGHT * came.total() and wronged <= MOST_WRONGED * honest
            met &= within or bool(ambiguous)
    return met


def read_boxes(path: Path) -> list[tuple[str, str, list[float]]]:
    boxes = []
    with path.open() as file:
        for row in csv.DictReader(file):
            if row["center_x"]:
                x, y, w, h = (float(row[n]) for n in ("center_x", "center_y", "box_width", "box_height"))
                boxes.append((row["worker"], row["image_id"], [x - w / 2, y - h / 2, w, h]))
    return boxes


def real_boxes(folder: Path) -> None:
    """Each crowd box is taken as an attempt at the expert's box that it overlaps most, if at any."""
    from evalsite.studies.gold_items import CHECK_IOU, SMALLEST_SIDE
    from evalsite.studies.tasks.locate.task import IOU

    experts, overlaps = defaultdict(list), defaultdict(list)
    for _, picture, box in read_boxes(folder / "pedestrians_expert.csv"):
        experts[picture].append(box)
    for worker, picture, box in read_boxes(folder / "pedestrians_crowd.csv"):
        overlap, meant = max(((iou(box, each), each) for each in experts[picture]), default=(0, box))
        if overlap and min(meant[2:]) >= SMALLEST_SIDE:
            overlaps[worker].append(overlap)
    every = [overlap for each in overlaps.values() for overlap in each]
    for threshold in (CHECK_IOU, IOU):
        rates = [fmean(overlap >= threshold for overlap in each) for each in overlaps.values()]
        failing = [float(binom.cdf(1, 4, rate)) for rate in rates]
        print(
            f"IoU {threshold}: {fmean(overlap >= threshold for overlap in every):.1%} of {len(every):,} "
            f"boxes pass; {fmean(failing):.1%} of {len(rates)} workers would pass under 2 of 4"
        )


def main() -> None:
    data = real_data()
    with TemporaryDirectory() as home:
        os.environ.update(REFSTUDY_HOME=home, DJANGO_SETTINGS_MODULE="evalsite.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        call_command("migrate", verbosity=0)
        real_boxes(data / "judgments" / "boxes")
        if not simulated(data, int(sys.argv[1]) if len(sys.argv) > 1 else 4):
            sys.exit("The rules miss their targets.")


if __name__ == "__main__":
    main()
