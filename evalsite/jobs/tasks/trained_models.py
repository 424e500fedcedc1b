"""Training a model, and having it speak. This is the only module of the site that loads torch."""

from collections.abc import Callable, Sequence

from django.conf import settings as site
from django.core.files.storage import default_storage

from analysis.tables import number
from evalsite.jobs.examples import examples_of
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.speakers.base import Request
from generators import inference
from generators.decoders import parse_decoder
from generators.devices import choose_device
from generators.examples import Example, Spoken
from generators.features.extraction import Workplace
from generators.observer import Observer
from generators.settings import Settings
from generators.training import run


def train(job: Job, observer: Observer) -> Callable[[], str]:
    model = TrainedModel.objects.get(jobs=job)
    observer.log("Settings: " + ", ".join(f"{key} = {value}" for key, value in model.settings.items()))
    summary = run.train(
        Settings.model_validate(model.settings),
        _usable(model, examples_of(model.dataset, model.train_split), model.train_split, observer),
        _usable(model, examples_of(model.dataset, model.val_split), model.val_split, observer),
        model.folder,
        _workplace(job.arguments["device"], observer),
        start=model.start.folder if model.start else None,
    )

    def store() -> str:
        TrainedModel.objects.filter(pk=model.pk).update(summary=summary)
        cider, epoch = summary["validation_cider"], summary["best_epoch"]
        return f"Trained {model}: kept epoch {epoch}, with validation CIDEr {number(cider, 3)}."

    return store


def speak(model: TrainedModel, examples: Sequence[Example], request: Request, observer: Observer) -> Spoken:
    examples = _usable(model, examples, request.split, observer)
    decoders, place = [parse_decoder(spec) for spec in request.decoders], _workplace(request.device, observer)
    return inference.speak(model.folder, examples, decoders, place, n=request.n, seed=request.seed)


def _usable(model: TrainedModel, given: Sequence[Example], split: str, observer: Observer) -> list[Example]:
    """Leave out the examples that have no picture, if the model needs one."""
    needs_pictures = Settings.model_validate(model.settings).needs_pictures
    usable = [example for example in given if example.picture or not needs_pictures]
    if lacking := len(given) - len(usable):
        observer.log(f"Left out {lacking:,} of {len(given):,} targets of {split}: no picture.")
    return usable


def _workplace(device: str, observer: Observer) -> Workplace:
    return Workplace(site.HOME / "features", default_storage.open, choose_device(device), observer)
