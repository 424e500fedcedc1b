"""The fields with which a page chooses a listener."""

from collections.abc import Mapping
from typing import Any

from django import forms

from evalsite.config.environment import chat_endpoints
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs.listeners.registry import LISTENERS, is_served, trained_listeners


def listener_fields(dataset: Dataset | None, key: str, label: str, text: str) -> dict[str, forms.Field]:
    """Make the field `key`, and those for a chat server if the site names any. Without a listener, none."""
    endpoints = chat_endpoints()
    names = [*trained_listeners(dataset), *(each for each in LISTENERS if endpoints or not is_served(each))]
    if not names:
        return {}
    choices = [
        ("", "None"),
        *((each, each + "MODEL" * (each in LISTENERS and each.endswith(":"))) for each in names),
    ]
    fields: dict[str, forms.Field] = {
        key: forms.ChoiceField(label=label, choices=choices, required=False, help_text=text)
    }
    if endpoints:
        fields[f"{key}_model"] = forms.CharField(
            label="Listener's model",
            required=False,
            max_length=150,
            help_text="For a chat server: its MODEL.",
        )
        fields[f"{key}_endpoint"] = forms.ChoiceField(
            label="Listener's endpoint",
            choices=[(each, each) for each in endpoints],
            required=False,
            help_text="For a chat server.",
        )
    return fields


def chosen_listener(data: Mapping[str, Any], key: str) -> tuple[str, str | None]:
    """Give the name and the endpoint that those fields hold."""
    name = data.get(key) or ""
    if name not in LISTENERS or not name.endswith(":"):
        return name, None
    if not (model := data[f"{key}_model"].removeprefix(name)):
        raise InputError("Name the server's model.", field=f"{key}_model")
    return name + model, data[f"{key}_endpoint"]
