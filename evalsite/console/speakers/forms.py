"""What the forms for training and generating share."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from django import forms

from evalsite.console.pages import MORE, Form
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import Dataset, Target
from evalsite.jobs.examples import usable_datasets
from generators.settings import Settings, type_of

LABELS = {"arch": "Architecture", "min_count": "Least word count", "max_length": "Longest expression"}
OPTIONS = {
    "lstm": "LSTM",
    "lstm-att": "LSTM with attention",
    "resnet152": "ResNet-152",
    "resnet50": "ResNet-50",
    "resnet18": "ResNet-18",
    "siglip": "SigLIP",
    "small": "Small, for a laptop",
    "paper": "The paper's, for a GPU",
    "scst": "Self-critical (scst)",
}


class JobForm(Form):
    css_class, fold_notes = "fields roomy", {MORE: "Whatever you leave empty takes its default."}

    def follow_dataset(self, names: Sequence[str], fixed: Dataset | None = None) -> None:
        """Show only the chosen dataset's splits in these lists. `splits.js` changes them along with it."""
        splits = _splits_by_dataset()
        chosen = str(fixed.pk if fixed else self["dataset"].value())
        own = splits.get(chosen) or next(iter(splits.values()), [])
        for field in (self.fields[name] for name in names):
            field.widget.choices = [("", "Default")] * (not field.required) + [(each, each) for each in own]
            usual = {key: usual_split(each) if field.required else "" for key, each in splits.items()}
            field.widget.attrs["data-splits"] = json.dumps({key: [splits[key], usual[key]] for key in splits})


def _splits_by_dataset() -> dict[str, list[str]]:
    splits: dict[str, list[str]] = {str(each.pk): [] for each in usable_datasets()}
    rows = Target.objects.values_list("dataset", "split").distinct()
    for dataset, split in sorted(rows, key=lambda row: split_order(row[1])):
        splits.setdefault(str(dataset), []).append(split)
    return splits


def usual_split(splits: Sequence[str]) -> str | None:
    """Choose the first test split, since that is what papers report."""
    tests = [split for split in splits if split not in ("train", "val")]
    return next(iter(tests or splits[::-1]), None)


def label_of(setting: str) -> str:
    return LABELS.get(setting, setting.replace("_", " ").capitalize())


def option_label(value: str) -> str:
    return OPTIONS.get(value, value.capitalize())


def setting_field(name: str, *, preselected: bool = False) -> forms.Field:
    """Make the field for a setting of training. Left empty, it cleans to None. `Settings` checks ranges."""
    field, (kind, values) = Settings.model_fields[name], type_of(name)
    common: dict[str, Any] = {"label": label_of(name), "help_text": field.description, "required": False}
    if values:
        choices = [(each, option_label(each)) for each in values]
        if preselected:
            return forms.TypedChoiceField(choices=choices, initial=field.default, empty_value=None, **common)
        return forms.TypedChoiceField(choices=[("", "Default"), *choices], empty_value=None, **common)
    if kind is bool:
        answers = [("", "Default"), ("yes", "Yes"), ("no", "No")]
        return forms.TypedChoiceField(choices=answers, coerce="yes".__eq__, empty_value=None, **common)
    if kind is str:
        return forms.CharField(empty_value=None, **common)
    return forms.IntegerField(**common) if kind is int else forms.FloatField(**common)


def dataset_field() -> forms.Field:
    return forms.ModelChoiceField(usable_datasets(), empty_label=None)


def choice_field(
    label: str, values: Callable[[], Sequence[str]], help_text: str = "", *, required: bool = False
) -> forms.Field:
    """Make a list whose values are looked up each time that it is shown. Left at Default, it gives None."""

    def choices() -> list[tuple[str, str]]:
        return [*([] if required else [("", "Default")]), *((each, each) for each in values())]

    return forms.TypedChoiceField(
        label=label, choices=choices, required=required, empty_value=None, help_text=help_text
    )


def device_field() -> forms.Field:
    devices = [("auto", "The best there is"), ("cpu", "CPU"), ("cuda", "CUDA"), ("mps", "Apple MPS")]
    return forms.TypedChoiceField(choices=devices, required=False, empty_value="auto")
