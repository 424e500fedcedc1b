"""Asking for a model to be trained. No request discards a checkpoint."""

import secrets
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from django.conf import settings as site
from django.db.models import Q

from analysis.messages import Option, Remedy
from evalsite.config.extras import INSTALL_TRANSFORMERS, has_transformers
from evalsite.corpus.lookup import find_dataset, require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.names import check_name
from evalsite.errors import InputError
from evalsite.jobs import states
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.submit import (
    blaming,
    find_model,
    require_pictures,
    require_runner,
    submit,
    training_in_the_way,
)
from evalsite.storage.database import writing
from generators.manifest import read_manifest
from generators.settings import Settings, resolve

FREE_TO_CHANGE = ("epochs", "weights")
"""Training checks for itself that a weights file in a new place has the same content."""


def ask_training(
    dataset_name: str,
    name: str,
    given: Mapping[str, Any],
    *,
    start: str | None = None,
    start_dataset: str | None = None,
    train_split: str | None = None,
    val_split: str | None = None,
    device: str = "auto",
    queue: bool = False,
) -> Job:
    """Submit a model's training. `given` holds fields of `Settings`. A model that exists is resumed."""
    require_runner(queue)
    with blaming("name"):
        check_name("model", name)
    if given.get("weights"):  # A worker may have another current folder.
        given = {**given, "weights": str(Path(given["weights"]).expanduser().absolute())}
    with writing():
        dataset = Dataset.objects.select_for_update().get(pk=find_dataset(dataset_name).pk)
        parent = _find_start(dataset, start, start_dataset)
        named = {"start": parent, "train_split": train_split, "val_split": val_split}
        fields = {key: value for key, value in named.items() if value is not None}
        model = dataset.trained_models.filter(name=name).first() or TrainedModel(dataset=dataset, name=name)
        if not model.pk or not _resumes(model, given, fields):
            _start_afresh(model, given, fields)
        require_features(model.settings["features"], queue)
        model.save()
        return submit(training_job(model, device, training_in_the_way(model.start, queue), queue))


def require_features(features: str, queue: bool) -> None:
    if features == "siglip" and not ((queue and site.REDIS_URL) or has_transformers()):
        raise InputError(INSTALL_TRANSFORMERS, field="features")


def training_job(model: TrainedModel, device: str, after: Job | None, queue: bool) -> Job:
    job = Job(kind=Job.Kind.TRAIN, title=f"Train {model} on {model.dataset}", model=model, needs_torch=True)
    job.arguments, job.foreground, job.after = {"device": device}, not queue, after
    return job


def _find_start(dataset: Dataset, name: str | None, elsewhere: str | None) -> TrainedModel | None:
    if not name:
        if elsewhere:
            raise InputError("--from-dataset says where the model of --from is, so give --from too.")
        return None
    parent = find_model(find_dataset(elsewhere) if elsewhere else dataset, name)
    if parent.dataset != dataset and not parent.is_listener:
        raise InputError(f"{parent} is a speaker, which can be fine-tuned only on its own dataset.")
    return parent


def _resumes(model: TrainedModel, given: Mapping[str, Any], fields: Mapping[str, Any]) -> bool:
    """Apply the request to a model that exists. False if it differs, and starting again loses nothing."""
    stored = model.settings | {key: getattr(model, key) for key in fields}
    changes = {key: value for key, value in {**given, **fields}.items() if value != stored.get(key)}
    if differing := [f"{key} = {stored.get(key)}" for key in changes if key not in FREE_TO_CHANGE]:
        if not any(model.folder.rglob("*.safetensors")):
            return False
        raise InputError(
            f"The model {model.name!r} exists, with {', '.join(differing)}. Choose another name.",
            field="name",
        )
    if changes:
        require_idle(model)
        if "epochs" in changes:
            _require_enough_epochs(model, changes["epochs"])
        inherited = Settings.model_validate(model.start.settings) if model.start else None
        asked = Settings.model_validate(model.settings).applicable() | changes
        model.settings = resolve(asked, targets=1, start=inherited).model_dump(mode="json")
        model.summary = None
    return True


def _require_enough_epochs(model: TrainedModel, epochs: int) -> None:
    """Refuse fewer epochs than are done, since the settings would no longer describe the weights."""
    manifest = read_manifest(model.folder)
    if manifest and epochs < (done := len(manifest.history)):
        raise InputError(
            Option("epochs"),
            f" must be {done} or more, since {model.name!r} has done that many and they cannot be undone. "
            "For fewer, train a new model.",
        )


def _start_afresh(model: TrainedModel, given: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
    parent = fields.get("start")
    if model.pk:
        require_idle(model)
        if parent == model or (parent and TrainedModel.objects.filter(start=model).exists()):
            raise InputError(f"Another model starts from {model.name!r}. Choose another name.", field="name")
    model.start, model.key, model.summary = parent, secrets.token_hex(8), None
    is_near = parent and parent.dataset == model.dataset
    usual = (parent.train_split, parent.val_split) if parent and is_near else ("train", "val")
    model.train_split, model.val_split = (
        fields.get("train_split", usual[0]),
        fields.get("val_split", usual[1]),
    )
    inherited = Settings.model_validate(parent.settings) if parent else None
    settings = settings_for(model.dataset, model.train_split, given, inherited)
    for field, split in (("train_split", model.train_split), ("val_split", model.val_split)):
        with blaming(field):
            require_split(model.dataset, split)
        with blaming("features"):
            require_pictures(settings, model.dataset, split)
    model.settings = settings.model_dump(mode="json")


def settings_for(dataset: Dataset, split: str, given: Mapping[str, Any], start: Settings | None) -> Settings:
    """Give all the settings of a new model that is trained on this split."""
    settings = resolve(given, targets=dataset.targets.filter(split=split).count(), start=start)
    if start or given.get("max_length") is not None:
        return settings
    version = dataset.created_at, dataset.fingerprint
    return settings.model_copy(
        update={"max_length": _length_for(dataset, version, split, settings.max_length)}
    )


@lru_cache(maxsize=64)
def _length_for(dataset: Dataset, _version: object, split: str, usual: int) -> int:
    """Chooses a limit on length that does not cut the training references of a script without spaces."""
    # The tokenizer's package loads pandas, which most requests do without.
    from generators.tokens import length_for

    references = texts_by_target(dataset, HUMAN, split)
    return length_for(chain.from_iterable(references.values()), usual)


def require_idle(model: TrainedModel, but: Collection[Job] = ()) -> None:
    using = Job.objects.filter(Q(model=model) | Q(model__start=model), state__in=states.UNENDED)
    if busy := using.exclude(pk__in=[job.pk for job in but]).first():
        cancel = Remedy(f"run `job cancel {busy.pk}`.", "cancel it.")
        raise InputError(f"Job {busy.pk} is using {model}. Wait for it, or ", cancel)
