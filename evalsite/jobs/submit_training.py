"""Asking for a model to be trained. No request discards a checkpoint."""

import secrets
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from django.db.models import Q

from evalsite.corpus.lookup import find_dataset, require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.names import check_name
from evalsite.errors import InputError
from evalsite.jobs import states
from evalsite.jobs.models import Job, Speaker
from evalsite.jobs.submit import find_speaker, require_pictures, require_runner, submit, training_in_the_way
from evalsite.storage.database import writing
from generators.settings import Settings, resolve

FREE_TO_CHANGE = ("epochs", "weights")
"""Training checks for itself that a weights file in a new place has the same content."""


def ask_training(
    dataset_name: str,
    name: str,
    given: Mapping[str, Any],
    *,
    start: str | None = None,
    train_split: str | None = None,
    val_split: str | None = None,
    device: str = "auto",
    queue: bool = False,
) -> Job:
    """`given` holds fields of `Settings`. A model that exists is resumed, with its own settings."""
    require_runner(queue)
    check_name("model", name)
    if given.get("weights"):
        given = {**given, "weights": str(Path(given["weights"]).expanduser().absolute())}
    with writing():
        dataset = Dataset.objects.select_for_update().get(pk=find_dataset(dataset_name).pk)
        parent = find_speaker(dataset, start) if start else None
        named = {"start": parent, "train_split": train_split, "val_split": val_split}
        fields = {key: value for key, value in named.items() if value is not None}
        speaker = dataset.speakers.filter(name=name).first() or Speaker(dataset=dataset, name=name)
        if not speaker.pk or not _resumes(speaker, given, fields):
            _start_afresh(speaker, given, fields)
        speaker.save()
        after = training_in_the_way(speaker.start, queue) if speaker.start else None
        return submit(Job.Kind.TRAIN, f"Train {name} on {dataset}", speaker, {"device": device}, after, queue)


def _resumes(speaker: Speaker, given: Mapping[str, Any], fields: Mapping[str, Any]) -> bool:
    """False if the request differs and nothing would be lost by starting again."""
    stored = speaker.settings | {key: getattr(speaker, key) for key in fields}
    changes = {key: value for key, value in {**given, **fields}.items() if value != stored.get(key)}
    if differing := [f"{key} = {stored.get(key)}" for key in changes if key not in FREE_TO_CHANGE]:
        if not any(speaker.folder.rglob("*.safetensors")):
            return False
        raise InputError(
            f"The model {speaker.name!r} exists, with {', '.join(differing)}. Choose another name."
        )
    if changes:
        _require_idle(speaker)
        inherited = Settings.model_validate(speaker.start.settings) if speaker.start else None
        speaker.settings = resolve(speaker.settings | changes, targets=1, start=inherited).model_dump(
            mode="json"
        )
        speaker.summary = None
    return True


def _start_afresh(speaker: Speaker, given: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
    parent = fields.get("start")
    if speaker.pk:
        _require_idle(speaker)
        if parent == speaker or (parent and Speaker.objects.filter(start=speaker).exists()):
            raise InputError(f"Another model starts from {speaker.name!r}. Choose another name.")
    speaker.start, speaker.key, speaker.summary = parent, secrets.token_hex(8), None
    speaker.train_split = fields.get("train_split", parent.train_split if parent else "train")
    speaker.val_split = fields.get("val_split", parent.val_split if parent else "val")
    inherited = Settings.model_validate(parent.settings) if parent else None
    targets = speaker.dataset.targets.filter(split=speaker.train_split).count()
    settings = resolve(given, targets=targets, start=inherited)
    for split in (speaker.train_split, speaker.val_split):
        require_split(speaker.dataset, split)
        require_pictures(settings, speaker.dataset, split)
    if not parent and given.get("max_length") is None:
        settings = settings.model_copy(update={"max_length": _length_for(speaker, settings.max_length)})
    speaker.settings = settings.model_dump(mode="json")


def _length_for(speaker: Speaker, usual: int) -> int:
    """Chooses a limit on length that does not cut the training references of a script without spaces."""
    # The tokenizer's package loads pandas, which most requests do without.
    from generators.tokens import length_for

    references = texts_by_target(speaker.dataset, HUMAN, speaker.train_split)
    return length_for(chain.from_iterable(references.values()), usual)


def _require_idle(speaker: Speaker) -> None:
    if busy := Job.objects.filter(
        Q(speaker=speaker) | Q(speaker__start=speaker), state__in=states.UNENDED
    ).first():
        raise InputError(f"Job {busy.pk} is using {speaker}. Wait for it, or run `job cancel {busy.pk}`.")
