"""Storing what a rule-based speaker says as a system."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from django.core.files.storage import default_storage

from evalsite.corpus.lookup import find_dataset, require_split
from evalsite.corpus.models import Dataset, Object
from evalsite.corpus.names import check_system_name
from evalsite.corpus.outputs import TextConflict, store_outputs
from evalsite.errors import InputError
from evalsite.jobs.examples import BOX, examples_of
from evalsite.jobs.models import Job
from evalsite.jobs.origins import make_room
from evalsite.jobs.submit import submit_plain
from evalsite.jobs.submit_generation import MOST_EXPRESSIONS
from evalsite.storage.database import writing
from generators.errors import GeneratorError
from generators.examples import Example, Thing
from generators.observer import Observer
from generators.rules.colours import colours_in
from generators.rules.names import FITTED, FITTED_ON_COLOUR
from generators.rules.perception import Colours
from generators.rules.speakers import describe, make_speaker
from generators.seeds import seed_from

MOST_FITTING_PICTURES = 2000


def generate_by_rule(
    dataset_name: str,
    name: str,
    split: str,
    system: str,
    *,
    n: int = 1,
    seed: int = 1,
    fit_split: str | None = None,
    trained_on: str | None = None,
    replace: bool = False,
    observer: Observer | None = None,
) -> str:
    """Nothing is stored until all is said. Returns the outcome in a sentence."""
    origin = _origin(dataset_name, name, split, system, n, seed, fit_split, trained_on)
    store = _speak(find_dataset(dataset_name), split, system, origin, replace, observer or Observer())
    with writing():
        return store()


def ask_by_rule(
    dataset_name: str,
    name: str,
    split: str,
    system: str,
    *,
    n: int = 1,
    seed: int = 1,
    fit_split: str | None = None,
    trained_on: str | None = None,
    replace: bool = False,
) -> Job:
    """The same as a queued job."""
    origin = _origin(dataset_name, name, split, system, n, seed, fit_split, trained_on)
    dataset = find_dataset(dataset_name)
    if not replace and (taken := dataset.systems.filter(name=system).first()):
        # The speaker's settings are known only once it is fitted, and are compared then.
        make_room(dataset, system, origin | {"settings": taken.origin.get("settings")}, replace=False)
    arguments = {"dataset": dataset.name, "split": split, "system": system, "origin": origin}
    title = f"Generate {system} with {name} on {dataset} {split}"
    return submit_plain(Job.Kind.GENERATE_BY_RULE, title, arguments | {"replace": replace})


def work(job: Job, observer: Observer) -> Callable[[], str]:
    asked = job.arguments
    dataset = find_dataset(asked["dataset"])
    return _speak(dataset, asked["split"], asked["system"], asked["origin"], asked["replace"], observer)


def _origin(
    dataset_name: str,
    name: str,
    split: str,
    system: str,
    n: int,
    seed: int,
    fit_split: str | None,
    trained_on: str | None,
) -> dict[str, Any]:
    """What the system will record of a request, which is checked here."""
    require_split(find_dataset(dataset_name), split)
    check_system_name(system)
    if not 1 <= n <= MOST_EXPRESSIONS:
        raise InputError(f"--n must be from 1 to {MOST_EXPRESSIONS}.")
    if name in FITTED:
        source, fit_split = find_dataset(trained_on or dataset_name), fit_split or "train"
        try:
            require_split(source, fit_split)
        except InputError as error:
            raise InputError(f"{error} {name} is fitted on the split that --fit-split names.") from error
        return {"speaker": name, "trained_on": source.name, "fit_split": fit_split, "n": n, "seed": seed}
    if fit_split or trained_on:
        raise InputError(f"{name} is not fitted on anything, so it takes no --fit-split or --trained-on.")
    return {"speaker": name, "trained_on": None, "fit_split": None, "n": n, "seed": seed}


def _speak(
    dataset: Dataset, split: str, system: str, origin: dict[str, Any], replace: bool, observer: Observer
) -> Callable[[], str]:
    """Returns what stores the expressions, to be called in a transaction."""
    name, n, seed = origin["speaker"], origin["n"], origin["seed"]
    corpus: list[Example] = []
    fit_colours: Colours = {}
    if name in FITTED:
        source = find_dataset(origin["trained_on"])
        if (source, origin["fit_split"]) == (dataset, split):
            observer.log(
                f"Warning: {name} is fitted on {split}, which it describes, so scores will flatter it."
            )
        corpus = examples_of(source, origin["fit_split"])
        if name in FITTED_ON_COLOUR:
            fit_colours = _colours(source, corpus, observer, MOST_FITTING_PICTURES)
    try:
        speaker = make_speaker(name, corpus, fit_colours, observer)
    except GeneratorError as error:
        raise InputError(str(error)) from error
    examples = examples_of(dataset, split)
    colours: Colours = {}
    if name != "type-only":
        colours = _colours(dataset, examples, observer)
        if unseen := sum(not example.picture for example in examples):
            observer.log(f"{unseen:,} of {len(examples):,} targets have no picture, and so no colour.")
    origin = origin | {"settings": speaker.settings}
    sets = {}
    for done, example in enumerate(examples, start=1):
        sets[example.id] = describe(speaker, example, colours, n=n, seed=seed)
        observer.progress("Describing", done, len(examples))

    def store() -> str:
        make_room(dataset, system, origin, replace=replace)
        try:
            store_outputs(dataset, system, sets, replace, origin)
        except TextConflict as error:
            raise InputError(f"{error} Choose another system name, or add --replace.") from error
        return f"Stored the system {system!r}: {n} for each of {len(examples):,} targets of {split}."

    return store


def _colours(
    dataset: Dataset, examples: Sequence[Example], observer: Observer, most: int | None = None
) -> Colours:
    """Of every object that has a target's category, a picture at a time: masks are large."""
    pictured: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        if example.picture:
            pictured[example.picture].append(example)
    keys = defaultdict(list)
    for file, key in dataset.pictures.exclude(file="").values_list("file", "pk"):
        keys[file].append(key)
    files, found = sorted(pictured, key=seed_from)[:most], {}
    for done, file in enumerate(files, start=1):
        categories = {example.target.category for example in pictured[file]}
        objects = Object.objects.filter(picture__in=keys[file], category__in=categories).order_by("pk")
        rows, first = json.dumps(list(objects.values_list("category", "mask", *BOX))), pictured[file][0]
        try:
            found[file] = _read_colours(file, first.width, first.height, rows)
        except OSError as error:
            raise InputError(f"Cannot read {file}, the picture of target {first.id}: {error}") from error
        observer.progress("Naming colours", done, len(files))
    return found


@lru_cache(maxsize=512)
def _read_colours(file: str, width: int, height: int, rows: str) -> dict[Thing, str]:
    """Files are named by their content, so speakers that run one after another can share the reading."""
    masks = {Thing(category, tuple(box)): mask for category, mask, *box in json.loads(rows)}
    with default_storage.open(file) as content:
        return colours_in(content, width, height, masks)
