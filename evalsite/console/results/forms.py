"""The forms for a word list and for a sensitivity check."""

from collections.abc import Mapping
from typing import Any

from django import forms

from analysis.tasks import results_of
from evalsite.console.pages import Form


class WordsForm(Form):
    words = forms.FileField(label="Word list", widget=forms.FileInput({"accept": ".toml"}))


class RulesForm(forms.Form):
    """The rules of a sensitivity check. Whatever is not given stays as frozen."""

    def __init__(self, design: Mapping[str, Any], given: Mapping[str, Any]) -> None:
        most = design.get("judgments")
        fields = {
            "hit": forms.ChoiceField(
                label="A box hits by",
                choices=[("iou", "IoU threshold"), ("best-match", "Best-matching object")],
            ),
            "iou": forms.FloatField(label="IoU threshold", min_value=1e-6, max_value=1),
            "quorum": forms.IntegerField(label=f"Quorum, of {most}", min_value=1, max_value=most),
        }
        rules = results_of(design).rules if design else ()
        names = [name for name in fields if name in rules and (name != "quorum" or most != 1)]
        super().__init__({name: given.get(name) or design[name] for name in names}, label_suffix="")
        self.fields.update({name: fields[name] for name in names})

    def rules(self) -> dict[str, Any]:
        unused = "iou" if self.cleaned_data.get("hit") == "best-match" else None
        return {name: value for name, value in self.cleaned_data.items() if name != unused}
