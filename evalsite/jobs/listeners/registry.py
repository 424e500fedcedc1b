"""Finding a listener by its name. A trained one needs no line here, since the database lists those."""

from collections.abc import Mapping
from typing import Any

from django.utils.module_loading import import_string

from analysis.messages import Option, Remedy
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs.listeners.base import Listener
from evalsite.jobs.listeners.trained import TrainedListener
from evalsite.jobs.models import TrainedModel

LISTENERS = {
    "openai:": "evalsite.jobs.listeners.chat.ChatListener",
}
"""A name that ends in a colon stands for a family, whose members are named PREFIX:MODEL."""


def trained_listeners(dataset: Dataset | None) -> dict[str, TrainedModel]:
    """Give them by the names that they go by on a dataset. Another dataset's is DATASET/NAME."""
    models = TrainedModel.objects.filter(settings__arch="listener").select_related("dataset").order_by("name")
    others = {f"{each.dataset}/{each}": each for each in models if each.dataset != dataset}
    return others | {each.name: each for each in models if each.dataset == dataset}


def _entry(name: str) -> str:
    return "".join(name.partition(":")[:2])


def is_served(name: str) -> bool:
    """Tell whether a listener of this name is reached through an endpoint."""
    return _entry(name) in LISTENERS and bool(import_string(LISTENERS[_entry(name)]).takes_endpoint)


def find_listener(dataset: Dataset, name: str, endpoint: str | None = None) -> Listener:
    """Give the trained listener of this name, or else the registered one."""
    trained, entry = trained_listeners(dataset), _entry(name)
    if (
        model := (trained_listeners(None) | trained).get(name)
        or dataset.trained_models.filter(name=name).first()
    ):
        listener: Listener = TrainedListener(model)
    elif entry in LISTENERS:
        listener = import_string(LISTENERS[entry])(name, endpoint)
    else:
        known = [*trained, *(each + "MODEL" * each.endswith(":") for each in LISTENERS)]
        train = Remedy(" `train --arch listener` makes one.", " Train one under Models.")
        raise InputError(f"There is no listener {name!r}. Choose from: {', '.join(known)}.", train)
    if endpoint and not listener.takes_endpoint:
        raise InputError(f"{name} runs here, so it takes no ", Option("endpoint"), ".")
    return listener


def as_arguments(listener: Listener) -> dict[str, Any]:
    """Name a listener for a job, in a way that outlasts a rename."""
    if listener.model:
        return {"model": listener.model.key}
    return {"name": listener.name, "endpoint": listener.endpoint}


def from_arguments(dataset: Dataset, asked: Mapping[str, Any]) -> Listener:
    if "model" not in asked:
        return find_listener(dataset, asked["name"], asked["endpoint"])
    if model := TrainedModel.objects.filter(key=asked["model"]).first():
        return TrainedListener(model)
    raise InputError("The listener that this job needs has been deleted.")
