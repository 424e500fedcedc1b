"""Finding a speaker by its name. A trained model needs no line here, since the database lists those."""

from difflib import get_close_matches

from django.utils.module_loading import import_string

from evalsite.corpus.lookup import require, require_targets
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs.speakers.base import Parameter, Speaker
from evalsite.jobs.speakers.trained import TrainedSpeaker
from evalsite.jobs.submit import find_model

SPEAKERS = {
    "voa": "evalsite.jobs.speakers.rules.RuleSpeaker",
    "voa-mitchell": "evalsite.jobs.speakers.rules.RuleSpeaker",
    "voa-fitted": "evalsite.jobs.speakers.rules.RuleSpeaker",
    "incremental": "evalsite.jobs.speakers.rules.RuleSpeaker",
    "type-only": "evalsite.jobs.speakers.rules.RuleSpeaker",
    "openai:": "evalsite.jobs.speakers.chat.ChatSpeaker",
    "hf:": "evalsite.jobs.speakers.local.LocalSpeaker",
}
"""A name that ends in a colon stands for a family, whose members are named PREFIX:MODEL."""


def registered(name: str) -> Speaker:
    require("speaker", _entry(name), SPEAKERS)
    speaker: Speaker = import_string(SPEAKERS[_entry(name)])(name)
    return speaker


def _entry(name: str) -> str:
    return "".join(name.partition(":")[:2])


def every_registered() -> list[Speaker]:
    return [registered(name) for name in SPEAKERS]


def parameters_of(speakers: list[Speaker]) -> dict[str, Parameter]:
    return {name: each for speaker in speakers for name, each in speaker.parameters.items()}


def find_speaker(dataset: Dataset, name: str) -> Speaker:
    """Give the model of this name that was trained on the dataset, or else the registered speaker."""
    require_targets(dataset)
    if not dataset.trained_models.filter(name=name).exists():
        if _entry(name) in SPEAKERS:
            return registered(name)
        for close in map(registered, get_close_matches(_entry(name.lower()), SPEAKERS, n=1)):
            raise InputError(f"There is no model {name!r}. Did you mean the {close.kind} {close.name}?")
    return TrainedSpeaker(find_model(dataset, name))
