"""What the forms for training and generating share."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms

from evalsite.console.pages import Form
from evalsite.jobs.examples import usable_datasets
from generators.settings import Settings, type_of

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


class FoldedForm(Form):
    """A form that shows its `main` fields, and folds the rarer ones away."""

    template_name = "console/speakers/folded.html"
    main: tuple[str, ...] = ()

    def get_context(self) -> dict[str, Any]:
        folded = [field for field in self if field.name not in self.main]
        return super().get_context() | {
            "main": [self[name] for name in self.main if name in self.fields],
            "folded": folded,
            "unfolded": self.is_bound and any(field.errors for field in folded),
        }


def label_of(setting: str) -> str:
    return LABELS.get(setting, setting.replace("_", " ").capitalize())


def setting_field(name: str, *, preselected: bool = False) -> forms.Field:
    """Make the field for a setting of training. Left empty, it cleans to None. `Settings` checks ranges."""
    field, (kind, values) = Settings.model_fields[name], type_of(name)
    common: dict[str, Any] = {"label": label_of(name), "help_text": field.description, "required": False}
    if values:
        choices = [(each, OPTIONS.get(each, each.capitalize())) for each in values]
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
