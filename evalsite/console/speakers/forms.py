"""Fields that the forms for training and generating share."""

from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from evalsite.console.speakers.wording import REPLACE
from evalsite.corpus.lookup import splits_among
from evalsite.corpus.models import Dataset, Target
from generators.settings import Settings

LABELS = {"arch": "Architecture", "min_count": "Least word count", "max_length": "Longest expression"}
OPTIONS = {
    "lstm": "LSTM",
    "lstm-att": "LSTM with attention",
    "transformer": "Transformer",
    "resnet152": "ResNet-152",
    "resnet50": "ResNet-50",
    "resnet18": "ResNet-18",
    "geometry": "Geometry",
    "pixels": "Pixels",
    "small": "Small, for a laptop",
    "paper": "The paper's, for a GPU",
    "cross-entropy": "Cross-entropy",
    "scst": "Self-critical (scst)",
    "multi-sample": "Multi-sample",
}


def label_of(setting: str) -> str:
    return LABELS.get(setting, setting.replace("_", " ").capitalize())


def setting_field(name: str, *, preselected: bool = False) -> forms.Field:
    """Left empty, it cleans to None. `Settings` checks the range."""
    field = Settings.model_fields[name]
    kind: Any = field.annotation
    if get_origin(kind) in (Union, UnionType):
        (kind,) = (each for each in get_args(kind) if each is not NoneType)
    common: dict[str, Any] = {"label": label_of(name), "help_text": field.description, "required": False}
    if get_origin(kind) is Literal:
        choices = [(each, OPTIONS.get(each, each.capitalize())) for each in get_args(kind)]
        if preselected:
            return forms.TypedChoiceField(choices=choices, initial=field.default, empty_value=None, **common)
        return forms.TypedChoiceField(choices=[("", "Default"), *choices], empty_value=None, **common)
    if kind is bool:
        answers = [("", "Default"), ("yes", "Yes"), ("no", "No")]
        return forms.TypedChoiceField(choices=answers, coerce="yes".__eq__, empty_value=None, **common)
    if kind is str:
        return forms.CharField(empty_value=None, **common)
    return forms.IntegerField(**common) if kind is int else forms.FloatField(**common)


def usable_datasets() -> QuerySet[Dataset]:
    return Dataset.objects.filter(Exists(Target.objects.filter(dataset=OuterRef("pk")))).order_by("name")


def dataset_field(empty_label: str | None = None, **options: Any) -> forms.Field:
    return forms.ModelChoiceField(usable_datasets(), empty_label=empty_label, **options)


def known_splits() -> list[str]:
    return splits_among(Target.objects.all())


def split_field(label: str, *, empty: str | None = None, **options: Any) -> forms.Field:
    """Offers every dataset's splits, since the dataset is chosen on the same form."""

    def choices() -> list[tuple[str, str]]:
        return [*([("", empty)] if empty else []), *((split, split) for split in known_splits())]

    return forms.TypedChoiceField(
        label=label, choices=choices, required=not empty, empty_value=None, **options
    )


def device_field() -> forms.Field:
    devices = [("auto", "The best there is"), ("cpu", "CPU"), ("cuda", "CUDA"), ("mps", "Apple MPS")]
    return forms.TypedChoiceField(choices=devices, required=False, empty_value="auto")


def replace_field() -> forms.Field:
    text = "Discards it in all its splits, if it was made differently. Opened studies keep their text."
    return forms.BooleanField(label=REPLACE, required=False, help_text=text)
