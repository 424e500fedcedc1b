"""Asking for a job. What can be checked without torch is checked here, before anything is stored."""

import secrets
import shutil
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings as site
from django.db import transaction
from django.db.models import Q

from evalsite.corpus.lookup import find_dataset, require, require_split
from evalsite.corpus.models import Dataset
from evalsite.corpus.names import check_name, check_system_name
from evalsite.database import writing
from evalsite.errors import InputError
from evalsite.jobs import states
from evalsite.jobs.broker import wake
from evalsite.jobs.models import Job, Speaker
from evalsite.jobs.origins import make_room, origin_of
from generators.decoders import TABLE_8, parse_decoder
from generators.settings import Settings, resolve

SWEEP_SET_SIZE = 5
MOST_EXPRESSIONS = 100
INSTALL_MODELS = "Models need PyTorch: run `pip install '.[models]'` in Refstudy's folder."


def can_run_models() -> bool:
    return all(find_spec(name) for name in ("torch", "torchvision", "safetensors"))


def find_speaker(dataset: Dataset, name: str) -> Speaker:
    require("model", name, dataset.speakers.values_list("name", flat=True), f" trained on {dataset}")
    return dataset.speakers.get(name=name)


def ask_training(
    dataset_name: str,
    name: str,
    given: Mapping[str, Any],
    *,
    start: str | None = None,
    train_split: str | None = None,
    val_split: str | None = None,
    replace: bool = False,
    device: str = "auto",
    queue: bool = False,
) -> Job:
    """`given` holds fields of `Settings`. A model that exists is resumed, with its own settings."""
    _require_runner(queue)
    check_name("model", name)
    if given.get("weights"):
        given = {**given, "weights": str(Path(given["weights"]).expanduser().resolve())}
    with writing():
        dataset = Dataset.objects.select_for_update().get(pk=find_dataset(dataset_name).pk)
        parent = find_speaker(dataset, start) if start else None
        named = {"start": parent, "train_split": train_split, "val_split": val_split}
        fields = {key: value for key, value in named.items() if value is not None}
        speaker = dataset.speakers.filter(name=name).first() or Speaker(dataset=dataset, name=name)
        if not speaker.pk or replace or not _resumes(speaker, given, fields):
            _start_afresh(speaker, given, fields)
        speaker.save()
        after = _training_in_the_way(speaker.start, queue) if speaker.start else None
        title = f"Train {name} on {dataset}"
        return _submit(Job.Kind.TRAIN, title, speaker, {"device": device}, after, queue)


def _resumes(speaker: Speaker, given: Mapping[str, Any], fields: Mapping[str, Any]) -> bool:
    """False if the request differs and nothing would be lost by starting again."""
    differing = [
        f"{k} = {speaker.settings.get(k)}"
        for k, v in given.items()
        if k != "epochs" and v != speaker.settings.get(k)
    ]
    differing += [f"{k} = {getattr(speaker, k)}" for k, v in fields.items() if v != getattr(speaker, k)]
    epochs = given.get("epochs", speaker.settings["epochs"])
    if epochs < speaker.settings["epochs"]:
        differing.append(f"epochs = {speaker.settings['epochs']}")
    if differing:
        if not any(speaker.folder.rglob("*.safetensors")):
            return False
        raise InputError(
            f"The model {speaker.name!r} exists, with {', '.join(differing)}. "
            "Choose another name, or add --replace to discard it."
        )
    if epochs > speaker.settings["epochs"]:
        _require_idle(speaker)
        speaker.settings, speaker.summary = speaker.settings | {"epochs": epochs}, None
    return True


def _start_afresh(speaker: Speaker, given: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
    if speaker.pk:
        _require_idle(speaker)
        if fields.get("start") == speaker or Speaker.objects.filter(start=speaker).exists():
            raise InputError(f"Another model starts from {speaker.name!r}, so it cannot be replaced.")
        transaction.on_commit(partial(shutil.rmtree, speaker.folder, ignore_errors=True))
    speaker.start, speaker.key, speaker.summary = fields.get("start"), secrets.token_hex(8), None
    speaker.train_split, speaker.val_split = (
        fields.get("train_split", "train"),
        fields.get("val_split", "val"),
    )
    inherited = Settings.model_validate(speaker.start.settings) if speaker.start else None
    targets = speaker.dataset.targets.filter(split=speaker.train_split).count()
    for split in (speaker.train_split, speaker.val_split):
        require_split(speaker.dataset, split)
    settings = resolve(given, targets=targets, start=inherited)
    for split in (speaker.train_split, speaker.val_split):
        _require_pictures(settings, speaker.dataset, split)
    speaker.settings = settings.model_dump(mode="json")


def ask_generation(
    dataset_name: str,
    model: str,
    split: str,
    system: str,
    *,
    decoder: str | None,
    n: int | None = None,
    seed: int = 1,
    trained_on: str | None = None,
    replace: bool = False,
    device: str = "auto",
    queue: bool = False,
) -> Job:
    """With no `decoder`, Table 8's sweep: a system for each setting, named `system` and then its SPEC."""
    _require_runner(queue)
    dataset = find_dataset(dataset_name)
    require_split(dataset, split)
    speaker = find_speaker(find_dataset(trained_on) if trained_on else dataset, model)
    _require_pictures(Settings.model_validate(speaker.settings), dataset, split)
    if n is None:
        n = SWEEP_SET_SIZE if decoder is None else 1
    if not 1 <= n <= MOST_EXPRESSIONS:
        raise InputError(f"--n must be from 1 to {MOST_EXPRESSIONS}.")
    check_system_name(system)
    decoders = (
        {f"{system} {each}": each for each in TABLE_8}
        if decoder is None
        else {system: parse_decoder(decoder)}
    )
    after = _training_in_the_way(speaker, queue)
    checkpoint = speaker.summary["checkpoint"] if speaker.summary else None
    for name, each in decoders.items():
        check_system_name(name)
        each.check(n)
        if not replace:
            make_room(dataset, name, origin_of(speaker, checkpoint, str(each), n, seed), replace=False)
    arguments = {
        "dataset": dataset.name,
        "split": split,
        "n": n,
        "seed": seed,
        "replace": replace,
        "device": device,
    }
    arguments["systems"] = [[name, str(each)] for name, each in decoders.items()]
    title = f"{'Sweep' if decoder is None else 'Generate'} {system} with {model} on {dataset} {split}"
    with writing():
        return _submit(Job.Kind.GENERATE, title, speaker, arguments, after, queue)


def retry(number: int) -> Job:
    """Queue a failed or cancelled job again. It resumes where it can."""
    _require_runner(queue=True)
    with writing():
        job = states.find_job(number)
        if (
            job.ended
            and job.kind == Job.Kind.TRAIN
            and (other := job.speaker.jobs.filter(kind=job.kind, state__in=states.UNENDED).first())
        ):
            raise InputError(f"Job {other.pk} is training {job.speaker} already.")
        job = states.requeue(job, foreground=False)
        transaction.on_commit(partial(wake, job.pk))
    return job


def _submit(
    kind: Job.Kind, title: str, speaker: Speaker, arguments: dict[str, Any], after: Job | None, queue: bool
) -> Job:
    """Asking again for what is unfinished gives the same job, so that what waits for it goes on."""
    unfinished = speaker.jobs.filter(kind=kind).exclude(state=Job.State.DONE).order_by("-id")
    job = next((each for each in unfinished if kind == Job.Kind.TRAIN or each.arguments == arguments), None)
    changes = {"arguments": arguments, "after": after, "foreground": not queue}
    if job is None:
        job = Job.objects.create(kind=kind, title=title, speaker=speaker, **changes)
    elif job.ended:
        job = states.requeue(job, **changes)
    else:
        Job.objects.filter(pk=job.pk).update(**changes | {"foreground": job.foreground and not queue})
        job.refresh_from_db()
    if queue:
        transaction.on_commit(partial(wake, job.pk))
    return job


def _training_in_the_way(speaker: Speaker, queue: bool) -> Job | None:
    if speaker.summary is not None:
        return None
    job = speaker.jobs.filter(kind=Job.Kind.TRAIN).latest("id")
    if job.ended:
        raise InputError(
            f"The training of {speaker} did not finish. Run `train` again, or `job retry {job.pk}`."
        )
    if not queue:
        raise InputError(
            f"{speaker} is still in training (job {job.pk}). Add --queue to run when it is done."
        )
    return job


def _require_idle(speaker: Speaker) -> None:
    if busy := Job.objects.filter(
        Q(speaker=speaker) | Q(speaker__start=speaker), state__in=states.UNENDED
    ).first():
        raise InputError(f"Job {busy.pk} is using {speaker}. Wait for it, or run `job cancel {busy.pk}`.")


def _require_pictures(settings: Settings, dataset: Dataset, split: str) -> None:
    if (
        settings.needs_pictures
        and not dataset.targets.filter(split=split).exclude(object__picture__file="").exists()
    ):
        raise InputError(
            f"{settings.features} features need pictures, and {split} of {dataset} has none. "
            "Run import_dataset again with --images, or train with --features geometry."
        )


def _require_runner(queue: bool) -> None:
    """Only with Redis can the job run on another machine than this."""
    if not (queue and site.REDIS_URL) and not can_run_models():
        raise InputError(INSTALL_MODELS)
