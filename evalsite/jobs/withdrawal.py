"""What models and packed downloads hold of texts that were erased from their dataset."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from analysis.erasure import PLACEHOLDER
from evalsite.backups import disk
from evalsite.corpus.models import HUMAN, Dataset, ErasedText, Expression, Reference, System
from evalsite.corpus.withdrawal import Lost, erase_expressions
from evalsite.crowd.withdrawal import erase_frozen_copies
from evalsite.game.to_dataset import cleaned
from evalsite.jobs.models import Job, LogLine, TrainedModel
from evalsite.jobs.transfers import discard_earlier_exports, export_of
from evalsite.storage.database import writing
from evalsite.storage.locks import Lock
from evalsite.studies.models import Stimulus, Study
from evalsite.studies.sides import writers_of
from generators.manifest import NAME, Manifest
from generators.tokens import Splitter, splitter

AT_ONCE = 100
"""Outputs that are erased in one transaction, while workers' answers wait."""


def trained_on_erased(dataset: Dataset) -> list[TrainedModel]:
    """The models that learnt from references which the dataset has lost since, and those begun from them."""
    found = [
        model
        for split, at in _last_erasures(dataset)
        for model in dataset.trained_models.filter(train_split=split, created_at__lte=at)
    ]
    for model in found:
        found += [each for each in TrainedModel.objects.filter(start=model) if each not in found]
    return sorted(set(found), key=lambda model: model.pk)


def _last_erasures(dataset: Dataset) -> Iterable[tuple[str, datetime]]:
    return dataset.erased_texts.filter(system=HUMAN).values_list("target__split").annotate(Max("erased_at"))


def datasets_with_erasures() -> QuerySet[Dataset]:
    return Dataset.objects.filter(pk__in=ErasedText.objects.values("dataset")).order_by("pk")


def remains_of(dataset: Dataset) -> list[str]:
    """Sentences on what was made from the dataset's erased references, and cannot be erased."""
    models, made = trained_on_erased(dataset), Q(pk__in=[])
    for model in models:
        made |= made_by(model)
    for split, at in _last_erasures(dataset):
        made |= Q(origin__trained_on=dataset.name, origin__fit_split=split, created_at__lte=at)
    systems = System.objects.filter(made).select_related("dataset").order_by("pk")
    kinds: dict[str, Sequence[TrainedModel | System]] = {
        "Models that were trained on erased texts, and cannot unlearn them": models,
        "Systems that were generated from what erased texts taught": list(systems),
    }
    return [
        f"{kind}: {', '.join(f'{each} ({each.dataset})' for each in found)}."
        for kind, found in kinds.items()
        if found
    ]


def made_by(model: TrainedModel) -> Q:
    """Select the systems that a model generated."""
    return Q(origin__model=model.name, origin__trained_on=model.dataset.name)


def erase_words(model: TrainedModel) -> bool:
    """Take the words that only erased texts had out of a model's vocabulary, and erase outputs with them.

    False if the model is at work, since its job would store them again.
    """
    if _running(model.jobs.all()):
        return False
    if not (path := model.folder / NAME).exists():
        return True
    try:
        with FileLock(model.folder / "lock", timeout=0):
            manifest = json.loads(path.read_bytes())
            split = splitter(by_character=manifest.get("by_character", False))
            if lost := _lost_among(manifest["words"], (model.start or model).dataset, split):
                # The outputs first, as the vocabulary is all that still tells which words they are.
                _erase_outputs(model, lost, split)
                _erase_previews(model, lost, split)
                manifest["words"] = [PLACEHOLDER if word in lost else word for word in manifest["words"]]
                disk.replace(path, json.dumps(manifest, indent=1, ensure_ascii=False).encode())
            if model.is_listener:
                # Its digest covers its words, which outdates the scores that it gave with the lost ones.
                finished = TrainedModel.objects.filter(pk=model.pk, summary__isnull=False)
                finished.update(summary=Manifest.model_validate(manifest).summary())
    except Timeout:
        return False
    return True


def _lost_among(words: list[str], dataset: Dataset, split: Splitter) -> set[str]:
    """The words that no reference of any dataset has. A player's have neither capitals nor punctuation."""
    texts = Reference.objects.values_list("text", flat=True)
    own = texts.filter(target__dataset=dataset)
    rare = set(words).difference(word for text in own.iterator() for word in split(text))
    return {
        word
        for word in rare
        if word == cleaned(word)
        and any(map(str.isalnum, word))
        and not any(word in split(text) for text in texts.filter(text__icontains=word))
    }


def _erase_outputs(model: TrainedModel, words: set[str], split: Splitter) -> None:
    with _names_held(model):
        systems = list(System.objects.filter(made_by(model)).values_list("pk", flat=True))
    outputs = Expression.objects.filter(system__in=systems)
    keys = {
        key
        for word in words
        for key, text in outputs.filter(text__contains=word).values_list("pk", "text")
        if word in split(text)
    }
    ordered = sorted(keys)
    for start in range(0, len(ordered), AT_ONCE):
        with _names_held(model):
            batch = ordered[start : start + AT_ONCE]
            erase_frozen_copies(erase_expressions(Expression.objects.filter(pk__in=batch)))
    # A study can have outputs of a system that has been generated again since.
    with _names_held(model):
        erase_frozen_copies([each for each in _frozen_outputs(model) if words.intersection(split(each.text))])


def _erase_previews(model: TrainedModel, words: set[str], split: Splitter) -> None:
    """A preview's outputs are lines of its job's log."""
    lines = LogLine.objects.filter(job__model=model, job__arguments__has_key="preview")
    keys = [key for key, text in lines.values_list("pk", "text") if words.intersection(split(text))]
    with writing():
        LogLine.objects.filter(pk__in=keys).delete()


@contextmanager
def _names_held(model: TrainedModel) -> Iterator[None]:
    """Begin a transaction in which nothing is renamed, and give the model and its dataset their names now."""
    with writing():
        Lock.NAMES.share()
        if now := TrainedModel.objects.select_related("dataset").filter(pk=model.pk).first():
            model.name, model.dataset = now.name, now.dataset
        yield


def _frozen_outputs(model: TrainedModel) -> Iterator[Lost]:
    maker = model.name, model.dataset.name
    for study in Study.objects.all():
        made = {
            name for name, of in study.origins.items() if (of.get("model"), of.get("trained_on")) == maker
        }
        stimuli = Stimulus.objects.filter(target__study=study) if made else Stimulus.objects.none()
        for systems, picture, texts in stimuli.values_list("systems", "target__picture", "texts"):
            for text, writers in writers_of(texts, systems):
                for system in made.intersection(writers):
                    yield Lost(study.dataset_id, study.label(system), picture, text)


def discard_exports() -> bool:
    """Remove the zips of datasets that have lost a text since. False while one is still being packed."""
    discard_earlier_exports()
    outdated = Q(pk__in=[])
    for dataset, at in ErasedText.objects.values_list("dataset").annotate(Max("erased_at")):
        outdated |= Q(arguments__dataset=dataset, created_at__lte=at)
    jobs = Job.objects.filter(outdated, kind=Job.Kind.EXPORT_DATASET)
    is_packing = _running(jobs)
    for job in jobs:
        export_of(job).unlink(missing_ok=True)
    return not is_packing


def _running(jobs: QuerySet[Job]) -> bool:
    return jobs.filter(state=Job.State.RUNNING, expires_at__gt=timezone.now()).exists()
