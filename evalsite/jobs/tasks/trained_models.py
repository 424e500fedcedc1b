"""Training a model, and having it speak or listen. This is the only module of the site that loads torch."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.conf import settings as site
from django.core.files.storage import default_storage

from analysis.tables import number
from evalsite.jobs.examples import count_pictured, examples_of
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.speakers.base import Request
from evalsite.storage.database import writing
from generators import inference
from generators.decoders import parse_decoder
from generators.devices import choose_device
from generators.examples import Example, Spoken
from generators.features.extraction import Workplace
from generators.listeners import training
from generators.listeners.listening import TrainedListener
from generators.manifest import read_manifest
from generators.observer import Observer
from generators.queries import Choice, Query
from generators.settings import Settings
from generators.training import run


def train(job: Job, observer: Observer) -> Callable[[], str]:
    model = TrainedModel.objects.get(jobs=job)
    settings = Settings.model_validate(model.settings)
    observer.log("Settings: " + ", ".join(f"{key} = {value}" for key, value in settings.applicable().items()))
    if read_manifest(model.folder) is None:
        _note_pictures(model)
    trainer = training.train if model.is_listener else run.train
    summary = trainer(
        settings,
        _usable(model, examples_of(model.dataset, model.train_split), model.train_split, observer),
        _usable(model, examples_of(model.dataset, model.val_split), model.val_split, observer),
        model.folder,
        _workplace(job.arguments["device"], observer),
        start=model.start.folder if model.start else None,
    )

    def store() -> str:
        TrainedModel.objects.filter(pk=model.pk).update(summary=summary)
        return f"Trained {model}: kept epoch {summary['best_epoch']}, with {_validated(model, summary)}."

    return store


def _note_pictures(model: TrainedModel) -> None:
    counts = (count_pictured(model.dataset, split) for split in (model.train_split, model.val_split))
    pictured = sum(counts) if model.needs_pictures else None
    with writing():
        TrainedModel.objects.filter(pk=model.pk).update(pictured=pictured)


def _validated(model: TrainedModel, summary: Mapping[str, Any]) -> str:
    if not model.is_listener:
        return f"validation CIDEr {number(summary['validation_cider'], 3)}"
    if summary["validation_accuracy"] is None:
        return "no references to validate on"
    without = f" ({summary['siglip']['accuracy_without']:.1%} without SigLIP)" if summary["siglip"] else ""
    return f"validation accuracy {summary['validation_accuracy']:.1%}{without}"


def listen(model: TrainedModel, queries: Sequence[Query], device: str, observer: Observer) -> list[Choice]:
    return TrainedListener(model.folder, _workplace(device, observer)).listen(queries)


def speak(model: TrainedModel, examples: Sequence[Example], request: Request, observer: Observer) -> Spoken:
    examples = _usable(model, examples, request.split, observer)
    decoders, place = [parse_decoder(spec) for spec in request.decoders], _workplace(request.device, observer)
    return inference.speak(model.folder, examples, decoders, place, n=request.n, seed=request.seed)


def _usable(model: TrainedModel, given: Sequence[Example], split: str, observer: Observer) -> list[Example]:
    """Leave out the examples that have no picture, if the model needs one."""
    needs_pictures = model.needs_pictures
    usable = [example for example in given if example.picture or not needs_pictures]
    if lacking := len(given) - len(usable):
        observer.log(f"Left out {lacking:,} of {len(given):,} targets of {split}: no picture.")
    return usable


def _workplace(device: str, observer: Observer) -> Workplace:
    return Workplace(site.HOME / "features", default_storage.open, choose_device(device, observer), observer)
