"""The forms that lead to an experiment's file, and the one in which it is edited."""

import re
from typing import Any

from django import forms

from evalsite.console.pages import Form
from evalsite.console.speakers.forms import device_field
from evalsite.experiments.recipes import RECIPES, SIZES
from evalsite.jobs.examples import usable_datasets


class RecipeForm(Form):
    paper = forms.ChoiceField(
        choices=[(name, each.title) for name, each in RECIPES.items()],
        initial=next(iter(RECIPES)),
        widget=forms.RadioSelect,
    )
    dataset = forms.ModelMultipleChoiceField(
        usable_datasets(),
        label="Datasets",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose a dataset."},
    )
    size = forms.ChoiceField(
        choices=[(name, f"{name.capitalize()}: {summary}") for name, summary in SIZES.items()],
        initial=next(iter(SIZES)),
        widget=forms.RadioSelect,
    )


class FileForm(Form):
    file = forms.FileField(label="Experiment file", widget=forms.FileInput({"accept": ".toml"}))


class TextForm(Form):
    text = forms.CharField(
        label="Experiment file",
        strip=False,
        widget=forms.Textarea({"class": "source", "rows": 24, "spellcheck": "false", "wrap": "off"}),
    )
    device = device_field()
    version = forms.CharField(required=False, widget=forms.HiddenInput)
    """A digest of the stored file that the editor was opened with."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["device"].help_text = "For training and generating."

    def clean_text(self) -> str:
        """Undo the CR LF that a browser sends for each line's end."""
        return str(self.cleaned_data["text"]).replace("\r\n", "\n")

    def line_at_fault(self) -> str:
        """Quote the line that an error of TOML names, since the box has no line numbers."""
        if not (found := re.search(r"\(at line (\d+), column", str(self.errors.get("text")))):
            return ""
        return "".join(str(self["text"].value()).split("\n")[int(found[1]) - 1 :][:1]).strip()[:300]
