"""The rule-based speakers of `generators.rules`, given a dataset's references and pictures."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.core.files.storage import default_storage

from analysis.messages import Option, Remedy, message_of
from evalsite.corpus.lookup import find_dataset, require_split
from evalsite.corpus.models import Dataset, Object
from evalsite.errors import InputError
from evalsite.jobs.examples import BOX, examples_of, known_splits, usable_datasets
from evalsite.jobs.speakers.base import Parameter, Request, Speaker
from generators.examples import Example, Spoken, Thing
from generators.observer import Observer
from generators.rules.names import FITTED, FITTED_ON_COLOUR, NAMES
from generators.rules.perception import Colours
from generators.seeds import seed_from

MOST_FITTING_PICTURES = 2000


class RuleSpeaker(Speaker):
    kind = "rule-based speaker"
    parameters = {
        "trained_on": Parameter(
            "Dataset to fit on", "By default, the same.", lambda: [each.name for each in usable_datasets()]
        ),
        "fit_split": Parameter(
            "Split to fit on", "By default, train. voa and type-only are not fitted.", known_splits
        ),
    }

    def __init__(self, name: str) -> None:
        self.name, self.title = name, NAMES[name]

    def origin(self, request: Request) -> dict[str, Any]:
        if self.name not in FITTED:
            if any(request.options.values()):
                refusal = f"{self.name} is not fitted on anything, so it takes no "
                flags = Option("fit_split"), " or ", Option("trained_on")
                raise InputError(refusal, *flags, ".", field="speaker")
            return super().origin(request)
        source, split = _fitted_on(request)
        try:
            require_split(source, split)
        except InputError as error:
            hint = Remedy(f" {self.name} is fitted on the split that --fit-split names.")
            raise InputError(message_of(error), hint, field="fit_split") from error
        return {"speaker": self.name, "trained_on": source.name, "fit_split": split}

    def looks_at(self, request: Request) -> list[tuple[Dataset, str]]:
        fitted = [_fitted_on(request)] if self.name in FITTED_ON_COLOUR else []
        return [] if self.name == "type-only" else list({(request.dataset, request.split), *fitted})

    def speak(self, examples: Sequence[Example], request: Request, observer: Observer) -> Spoken:
        from generators.rules.speakers import describe, make_speaker

        speaker = make_speaker(self.name, *self._corpus(request, observer), observer)
        colours: Colours = {}
        if self.looks_at(request):
            colours = _colours(request.dataset, examples, observer)
            if unseen := sum(not example.picture for example in examples):
                observer.log(f"{unseen:,} of {len(examples):,} targets have no picture, and so no colour.")
        sets = {}
        for done, example in enumerate(examples, start=1):
            sets[example.id] = describe(speaker, example, colours, n=request.n, seed=request.seed)
            observer.progress("Describing", done, len(examples))
        return Spoken([sets], {"settings": speaker.settings})

    def _corpus(self, request: Request, observer: Observer) -> tuple[list[Example], Colours]:
        """Give the examples that the speaker is fitted on, and their colours if it learns from those."""
        if self.name not in FITTED:
            return [], {}
        source, split = _fitted_on(request)
        if (source, split) == (request.dataset, request.split):
            observer.log(
                f"Warning: {self.name} is fitted on {split}, which it describes, so scores will flatter it."
            )
        corpus, coloured = examples_of(source, split), self.name in FITTED_ON_COLOUR
        return corpus, _colours(source, corpus, observer, MOST_FITTING_PICTURES) if coloured else {}


def _fitted_on(request: Request) -> tuple[Dataset, str]:
    given = request.options
    return find_dataset(given["trained_on"] or request.dataset.name), given["fit_split"] or "train"


def _colours(
    dataset: Dataset, examples: Sequence[Example], observer: Observer, most: int | None = None
) -> Colours:
    """Name the colours of the objects of a target's category, a picture at a time since masks are large."""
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
    """Read one picture. Files are named by their content, so successive speakers can share the reading."""
    from generators.rules.colours import colours_in

    masks = {Thing(category, tuple(box)): mask for category, mask, *box in json.loads(rows)}
    with default_storage.open(file) as content:
        return colours_in(content, width, height, masks)
