"""No order of imports, renames and deletes changes an opened study's results or leaves a file orphaned."""

import json
import random
from contextlib import suppress

import pytest

from evalsite.corpus.models import Dataset, Picture, System
from evalsite.corpus.outputs import store_outputs
from evalsite.corpus.screen_copies import copies_of, make_all
from evalsite.errors import InputError
from evalsite.reports.collect import collect
from evalsite.studies.models import Study
from tests.inventory.steps import finished, run, store, stored

DATASETS, SYSTEMS = ["d-one", "d-two", "d-three"], ["s-one", "s-two", "s-three"]


def add_system(dataset, name, text):
    store_outputs(
        dataset, name, {key: [text] for key in dataset.targets.values_list("source_id", flat=True)}, True
    )


def take_a_step(dice):
    """Do something to names that are few, so that they are often taken, swapped and used again."""
    (one, other), (first, second) = dice.sample(DATASETS, 2), dice.sample(SYSTEMS, 2)
    some = dice.choice(list(Dataset.objects.order_by("pk")))
    steps = [
        lambda: store(one, dice.sample(range(6), 3), replace=dice.random() < 0.7),
        lambda: add_system(some, first, f"text {dice.random()}"),
        lambda: make_all(copies_of(some.pictures.values_list("pk", flat=True)).values()),
        lambda: run("rename", "dataset", some.name, other),
        lambda: run("rename", "system", some.name, first, second),
        lambda: run("rename", "system", some.name, second, first),
        lambda: run("delete", "dataset", some.name, "--yes"),
        lambda: run("delete", "system", some.name, first, "--yes"),
    ]
    with suppress(InputError):
        dice.choice(steps)()


def results(keys):
    """Give the signature and each stimulus and judgment, with the keys of systems in place of their names."""
    record = collect(Study.objects.get(), scored=False).record
    key_of = dict(System.objects.filter(pk__in=keys).values_list("name", "pk"))
    rows = record.counted.assign(system=record.counted["system"].map(key_of)).drop(columns="systems")
    return record.signed(), [key_of[name] for name in record.design["systems"]], rows.to_csv()


@pytest.mark.parametrize("seed", range(2))
def test_results_stay_and_files_match_the_rows(seed):
    dataset, dice = store("d-one", [0, 1, 2]).dataset, random.Random(seed)
    for name in SYSTEMS[:2]:
        add_system(dataset, name, f"by {name}")
    study = finished(dataset="d-one", systems=SYSTEMS[:2])
    keys = list(System.objects.values_list("pk", flat=True))
    before, report = results(keys), json.loads(run("report", "pilot", "--format", "json"))
    for step in range(45):
        take_a_step(dice)
        originals = set(Picture.objects.values_list("file", flat=True))
        copies = {each.name for each in copies_of(Picture.objects.values_list("pk", flat=True)).values()}
        assert originals | {each.file for each in study.targets.all()} <= stored() <= originals | copies
        if step % 15 == 14:
            assert results(keys) == before
    now = {name: System.objects.get(pk=key).name for name, key in zip(SYSTEMS, sorted(keys), strict=False)}
    systems = json.loads(run("report", "pilot", "--format", "json"))["splits"]["testA"]["systems"]
    assert systems == {now[name]: scores for name, scores in report["splits"]["testA"]["systems"].items()}
