"""One form for any design. Its limits and defaults are those of the study and game files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from evalsite.console.drafts import labels
from evalsite.console.drafts.designs import SHAPES, Design
from evalsite.console.drafts.presets import pictures_by_split
from evalsite.console.pages import Form
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.crowd.design_file import explain
from evalsite.studies.questions import AGREE

SPARE_QUESTIONS = 2
MOST_QUESTIONS = 200
PARTS = ("text", "name", "better", "scale")


class Prose(forms.CharField):
    def to_python(self, value: Any) -> Any:
        """Browsers send every line break as CR LF."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Lines(forms.Field):
    widget = forms.Textarea({"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return [line.strip() for line in (value or "").split("\n") if line.strip()]


@dataclass(frozen=True)
class Section:
    title: str
    fields: list[forms.BoundField]
    questions: list[list[forms.BoundField]]

    @property
    def has_errors(self) -> bool:
        return any(field.errors for group in (self.fields, *self.questions) for field in group)


def _field(key: str, info: FieldInfo, label: str, help_text: str) -> forms.Field:
    told: dict[str, Any] = {"label": label, "help_text": help_text}
    if key in labels.CHOICES:
        return forms.ChoiceField(choices=labels.CHOICES[key], **told)
    if isinstance(info.default, bool):
        return forms.BooleanField(required=False, **told)
    if isinstance(info.default, list):
        return Lines(required=False, **told)
    if isinstance(info.default, str):
        is_long = key in ("consent", "instructions")
        return Prose(widget=forms.Textarea({"rows": 9}) if is_long else None, **told)
    if info.annotation is float:
        return forms.FloatField(**told)
    return forms.IntegerField(required=info.default is not None, **told)


class DesignForm(Form):
    name = forms.CharField(max_length=100, help_text="Workers never see it.")
    dropped = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, task: str, dataset: Dataset, data: Any = None, keys: Mapping[str, Any] | None = None
    ) -> None:
        self.task, self.dataset, self.shape = task, dataset, SHAPES[task]
        known = self.shape.model_fields
        defaults = {key: info.default for key, info in known.items() if not info.is_required()}
        super().__init__(data, initial=defaults | dict(keys or {}))
        self._offer(dataset)
        sections = labels.GAME if task == "game" else labels.STUDY
        self.layout = {title: [key for key in keys if key in known] for title, keys in sections.items()}
        for title, section in self.layout.items():
            self.fields |= {key: _field(key, known[key], *sections[title][key]) for key in section}
        self.rows: list[str] = []
        if "questions" in known:
            self._add_questions([dict(each) for each in self.initial["questions"]])

    def _offer(self, dataset: Dataset) -> None:
        splits = list(pictures_by_split(dataset))
        systems = [*dataset.systems.order_by("name").values_list("name", flat=True), HUMAN] if splits else []
        helps = {
            "splits": ("Only those with pictures are listed.", "Tick none to play all."),
            "systems": ("human is the dataset's own references.", "Recorded speakers to test, if any."),
        }
        for key, names in (("splits", splits), ("systems", systems)):
            self.fields[key] = forms.MultipleChoiceField(
                choices=[(name, name) for name in names],
                widget=forms.CheckboxSelectMultiple,
                required=self.task != "game",
                help_text=helps[key][self.task == "game"],
                error_messages={"required": "Tick at least one."},
            )
        self.has_splits = bool(splits)

    def _add_questions(self, questions: list[dict[str, Any]]) -> None:
        sent = sum(f"q{n}_text" in self.data for n in range(MOST_QUESTIONS))
        questions += [{"scale": AGREE, "better": "high"}] * SPARE_QUESTIONS
        for n in range(sent if self.is_bound else len(questions)):
            self.rows.append(row := f"q{n}")
            self.fields |= {
                f"{row}_text": Prose(label=f"Question {n + 1}", required=False),
                f"{row}_name": forms.CharField(label="Column in the results", required=False),
                f"{row}_better": forms.ChoiceField(
                    label="Better is", choices=[("high", "High, or Yes"), ("low", "Low, or No")]
                ),
                f"{row}_scale": Lines(label="Answers", required=False),
            }
            if not self.is_bound:
                self.initial.update({f"{row}_{part}": value for part, value in questions[n].items()})

    def order(self) -> list[tuple[str, str]]:
        """Hidden inputs that carry the order of splits and systems through the form."""
        sent: Any = self.data
        return [
            (f"{key}_order", name)
            for key in ("splits", "systems")
            for name in (sent.getlist(f"{key}_order") if self.is_bound else self.initial.get(key, []))
        ]

    def sections(self) -> list[Section]:
        questions = [[self[f"{row}_{part}"] for part in PARTS] for row in self.rows]
        return [
            Section(title, [self[key] for key in keys], questions if title == "Questions" else [])
            for title, keys in self.layout.items()
        ]

    def design(self) -> Design | None:
        """None if there are errors, which are then beside their fields."""
        if not self.is_valid():
            return None
        given, known = self.cleaned_data, self.shape.model_fields
        keys = {key: given[key] for key in known if key in given and given[key] is not None}
        if "batch" in keys and keys["batch"] == known["batch"].default:
            del keys["batch"]  # The default shrinks to fit a small study.
        for key in ("splits", "systems"):
            # Tables follow the order of the file, which ticks cannot express.
            earlier = [name for sent, name in self.order() if sent == f"{key}_order" and name in keys[key]]
            keys[key] = list(dict.fromkeys(earlier + keys[key]))
        asked = [row for row in self.rows if given[f"{row}_text"]]
        if "questions" in known:
            keys["questions"] = [self._question(row) for row in asked]
        try:
            return self.shape.model_validate(keys | {"task": self.task, "dataset": self.dataset.name})
        except ValidationError as error:
            for problem in error.errors():
                path, cause = problem["loc"], explain(problem | {"loc": ()}, [])
                if path[:1] == ("questions",) and len(path) > 2:
                    self.add_error(f"{asked[int(path[1])]}_{path[2]}", cause.replace(" in quotes", ""))
                else:
                    self.blame(cause, str(path[0]) if path else None)
        return None

    def _question(self, row: str) -> dict[str, Any]:
        question = {part: self.cleaned_data[f"{row}_{part}"] for part in PARTS}
        return question | ({"scale": "yes-no"} if question["scale"] == ["yes-no"] else {})

    def blame(self, message: str, key: str | None = None) -> None:
        """Messages about a design name the key at fault first, outside any quotes."""
        words = re.findall(r"\w+", re.sub(r"'[^']*'", "", message).lower())
        key = key or next((word for word in words if word in self.fields), None)
        self.add_error(key if key in self.fields and key != "dropped" else None, message)
