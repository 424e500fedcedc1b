"""The work of each kind of job. This is the only module of the site that loads torch."""

from collections.abc import Callable
from typing import IO

from django.conf import settings as site
from django.core.files.storage import default_storage

from analysis.tables import number
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import TextConflict, store_outputs
from evalsite.errors import InputError
from evalsite.jobs.examples import examples_of
from evalsite.jobs.models import Job, Speaker
from evalsite.jobs.origins import make_room, origin_of
from generators import inference, training
from generators.decoders import parse_decoder
from generators.examples import Example
from generators.observer import Observer
from generators.settings import Settings


def train(job: Job, observer: Observer) -> Callable[[], str]:
    speaker = job.model
    observer.log("Settings: " + ", ".join(f"{key} = {value}" for key, value in speaker.settings.items()))
    summary = training.train(
        Settings.model_validate(speaker.settings),
        _usable(speaker, speaker.dataset, speaker.train_split, observer),
        _usable(speaker, speaker.dataset, speaker.val_split, observer),
        speaker.folder,
        cache=site.HOME / "features",
        open_picture=_open_picture,
        start=speaker.start.folder if speaker.start else None,
        device=job.arguments["device"],
        observer=observer,
    )

    def store() -> str:
        Speaker.objects.filter(pk=speaker.pk).update(summary=summary)
        cider, epoch = summary["validation_cider"], summary["best_epoch"]
        return f"Trained {speaker}: kept epoch {epoch}, with validation CIDEr {number(cider, 3)}."

    return store


def generate(job: Job, observer: Observer) -> Callable[[], str]:
    speaker, asked = job.model, job.arguments
    dataset = find_dataset(asked["dataset"])
    examples = _usable(speaker, dataset, asked["split"], observer)
    spoken = inference.speak(
        speaker.folder,
        examples,
        [parse_decoder(spec) for _, spec in asked["systems"]],
        n=asked["n"],
        seed=asked["seed"],
        cache=site.HOME / "features",
        open_picture=_open_picture,
        device=asked["device"],
        observer=observer,
    )

    def store() -> str:
        for (name, spec), sets in zip(asked["systems"], spoken.sets, strict=True):
            origin = origin_of(speaker, spoken.checkpoint, spec, asked["n"], asked["seed"])
            make_room(dataset, name, origin, replace=asked["replace"])
            try:
                store_outputs(dataset, name, sets, asked["replace"], origin)
            except TextConflict as error:
                raise InputError(f"{error} Choose another system name, or add --replace.") from error
        names = [name for name, _ in asked["systems"]]
        made = (
            f"the system {names[0]!r}"
            if len(names) == 1
            else f"{len(names)} systems, {names[0]!r} to {names[-1]!r}"
        )
        return f"Stored {made}: {asked['n']} for each of {len(examples):,} targets of {asked['split']}."

    return store


def _usable(speaker: Speaker, dataset: Dataset, split: str, observer: Observer) -> list[Example]:
    examples = examples_of(dataset, split)
    if not Settings.model_validate(speaker.settings).needs_pictures:
        return examples
    pictured = [example for example in examples if example.picture]
    if len(pictured) < len(examples):
        observer.log(
            f"Left out {len(examples) - len(pictured):,} of {len(examples):,} targets of {split}: no picture."
        )
    return pictured


def _open_picture(name: str) -> IO[bytes]:
    return default_storage.open(name)
