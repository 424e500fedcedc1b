"""The forms that sort Browse by the gap between two systems, and that ask for a figure of examples."""

from typing import Any, cast

from django import forms

from evalsite.console.pages import Form
from evalsite.corpus.lookup import splits_among
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.reports.examples.choice import MOST_TARGETS, WIDTHS, Choice

SHOWN_AT_FIRST = 3


class GapForm(Form):
    by = forms.ChoiceField(label="Sort by the gap in", required=False)
    a = forms.ChoiceField(label="Where this system", required=False)
    b = forms.ChoiceField(label="Leads this one", required=False)
    no_measure = "Nothing"

    def __init__(self, given: Any, dataset: Dataset) -> None:
        from evalsite.reports.examples.judgments import subjects_on
        from evalsite.reports.examples.scores import scores_of

        super().__init__(given)
        self.names = [*dataset.systems.order_by("name").values_list("name", flat=True), HUMAN]
        for name in "ab":
            self.offer(name, self.names, "None")
        groups = {
            "Scores": [(f"score:{key}", each.label) for key, each in scores_of(dataset).items()],
            "Studies and games": [
                (f"study:{each}", f"{each}{' (simulated)' * each.simulated}") for each in subjects_on(dataset)
            ],
        }
        offered = [("", self.no_measure), *(group for group in groups.items() if group[1])]
        cast(forms.ChoiceField, self.fields["by"]).choices = offered

    def needs_pair(self) -> bool:
        return bool(self.cleaned_data.get("by"))

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.needs_pair():
            for name in "ab":
                if given.get(name) == "":
                    self.add_error(name, "A gap needs two systems.")
            if given.get("a") and given["a"] == given.get("b"):
                self.add_error("b", "Choose another system than the first.")
        return given

    def systems(self) -> list[str]:
        given = self.cleaned_data
        return list(dict.fromkeys(filter(None, [given["a"], given["b"], *given.get("also", [])])))

    def measured(self) -> dict[str, Any]:
        """Give the score or the study as a key of `Choice`."""
        kind, _, name = self.cleaned_data["by"].partition(":")
        return {kind: name} if kind else {}


class FigureForm(GapForm):
    no_measure = "None"
    renamed = {"targets": "tick", "gap": "choose", "study": "by"}

    also = forms.MultipleChoiceField(
        label="Further systems", required=False, widget=forms.CheckboxSelectMultiple
    )
    choose = forms.ChoiceField(
        label="Targets",
        choices=[("hand", "Those ticked"), ("gap", "The largest gaps"), ("random", "Drawn at random")],
    )
    split = forms.ChoiceField(required=False)
    count = forms.IntegerField(label="How many", min_value=1, max_value=MOST_TARGETS)
    seed = forms.IntegerField(label="Seed of the draw", min_value=0)
    tick = forms.MultipleChoiceField(label="Ticked", required=False, widget=forms.CheckboxSelectMultiple)
    width = forms.ChoiceField(choices=[(each, each.capitalize()) for each in WIDTHS])
    title = forms.CharField(label="Heading", required=False, max_length=200)
    field_order = ["a", "b", "by", "also", "choose", "split", "count", "seed", "width", "title", "tick"]

    def __init__(self, given: Any, dataset: Dataset) -> None:
        super().__init__(given if "choose" in given else _from_browse(given), dataset)
        for name, label in {"a": "First system", "b": "Second system", "by": "Results to show"}.items():
            self.fields[name].label = label
        self.offer("also", self.names)
        self.offer("split", splits_among(dataset.targets.all()), "Any")
        self.offer("tick", ticks := ticks_in(given))
        if not ticks:
            self.fields["tick"].widget = forms.MultipleHiddenInput()

    def needs_pair(self) -> bool:
        return self.cleaned_data.get("choose") == "gap"

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        if given.get("choose") == "hand" and not given.get("tick"):
            self.add_error("choose", "No target is ticked. Tick some in Browse.")
        if given.get("choose") == "gap" and given.get("by") == "":
            self.add_error("by", "Choose what the gap is in.")
        return given

    def choice(self) -> Choice:
        given = self.cleaned_data
        which = {"targets": given["tick"]} if given["choose"] == "hand" else {"split": given["split"]}
        plain = {key: given[key] for key in ("count", "seed", "width", "title")}
        return Choice(gap=given["choose"] == "gap", **which, **plain, **self.measured())


def ticks_in(given: Any) -> list[str]:
    return list(dict.fromkeys(given.getlist("tick")))


def _from_browse(search: Any) -> Any:
    """Fill the figure's form from Browse's: its ticks, its pair or else what it shows, and the references."""
    given = search.copy()
    pair = [name for name in map(given.get, "ab") if name]
    systems = list(dict.fromkeys([*(pair or given.getlist("show")[:SHOWN_AT_FIRST]), HUMAN]))
    given.setlist("a", systems[:1])
    given.setlist("b", systems[1:2])
    given.setlist("also", systems[2:])
    given["choose"] = "hand" if "tick" in given else "gap" if given.get("by") else "random"
    for key in ("count", "seed", "width"):
        given.setdefault(key, str(getattr(Choice, key)))
    return given
