"""One form for any design. Its limits and defaults are those of the study and game files."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from analysis.messages import on_page
from analysis.tasks import plan_of, results_of
from evalsite.console.drafts.designs import pictures_by_split
from evalsite.console.drafts.question_rows import LISTS, QuestionRow
from evalsite.console.kinds import Design, design_types
from evalsite.console.languages import LanguageForm
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.crowd.design import Label
from evalsite.crowd.design_file import explain, key_at_fault
from evalsite.studies.questions import DEFAULT_TYPE, TYPES, question_class

MOST_QUESTIONS = 200
MAY_BE_EMPTY = ("targets", "targets_per_picture", "quorum")
"""A design works these out if it is not told."""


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
    questions: list[QuestionRow]

    @property
    def has_errors(self) -> bool:
        return any(field.errors for field in self.fields) or any(each.has_errors for each in self.questions)


def _field(key: str, info: FieldInfo, label: Label) -> forms.Field:
    told: dict[str, Any] = {"label": label.text, "help_text": label.help}
    if label.choices:
        return forms.ChoiceField(choices=label.choices, **told)
    if isinstance(info.default, bool):
        return forms.BooleanField(required=False, **told)
    if isinstance(info.default, list):
        return Lines(required=False, **told)
    if isinstance(info.default, str):
        is_long = key in ("consent", "instructions")
        return Prose(
            widget=forms.Textarea({"rows": 9}) if is_long else None, required=bool(info.default), **told
        )
    if key == "measure":
        return forms.CharField(required=False, empty_value=None, widget=forms.Select, **told)
    number = forms.FloatField if info.annotation in (float, float | None) else forms.IntegerField
    return number(required=info.default is not None and key not in MAY_BE_EMPTY, **told)


def _left_empty(keys: Mapping[str, Any]) -> dict[str, None]:
    """Name the fields that show no default, since they are to follow from what is typed in others."""
    return dict.fromkeys(["targets_per_picture", "quorum", *["targets"] * bool(keys.get("detect"))])


class DesignForm(LanguageForm):
    name = forms.CharField(max_length=100, help_text="Workers never see it.")
    dropped = forms.JSONField(required=False, widget=forms.HiddenInput)
    version = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(
        self,
        task: str,
        dataset: Dataset,
        data: Any = None,
        keys: Mapping[str, Any] | None = None,
        files: Any = None,
    ) -> None:
        self.task, self.dataset, self.of_task = task, dataset, design_types()[task]
        known = self.of_task.shape.model_fields
        defaults = {key: info.default for key, info in known.items() if not info.is_required()}
        super().__init__(data, files, initial=defaults | _left_empty(keys or {}) | dict(keys or {}))
        self._add_ticks(dataset)
        for labels in self.of_task.sections.values():
            self.fields |= {key: _field(key, known[key], label) for key, label in labels.items()}
        self.types: dict[str, str] = {}
        """The type of each row of questions."""
        self.lists = [key for key in LISTS if key in known]
        for key in self.lists:
            self._add_questions(key)
        bare = defaults | {"task": task, "questions": []}
        if "measure" in self.fields:
            self._offer_measures(bare)
        if "quorum" in self.fields and "quorum" not in results_of(bare).rules:
            del self.fields["quorum"]

    def _offer_measures(self, bare: dict[str, Any]) -> None:
        own = plan_of(bare).choices()
        asked = [self[f"{row}_name"].value() for row in self._rows("questions")]
        # An unknown one stays chosen, so that saving refuses it and does not fall back on the usual one.
        names = dict.fromkeys(filter(None, [*own, *asked, self["measure"].value()]))
        choices = [(name, name.replace("_", " ").capitalize()) for name in names]
        self.fields["measure"].widget.choices = [("", "The task's usual one"), *choices]

    def _add_ticks(self, dataset: Dataset) -> None:
        splits = list(pictures_by_split(dataset))
        systems = [*dataset.systems.order_by("name").values_list("name", flat=True), HUMAN] if splits else []
        for key, names in (("splits", splits), ("systems", systems)):
            self.fields[key] = forms.MultipleChoiceField(
                choices=[(name, name) for name in names],
                widget=forms.CheckboxSelectMultiple,
                required=self.of_task.needs_texts,
                help_text=self.of_task.helps[key],
                error_messages={"required": "Tick at least one."},
            )
        self.has_splits = bool(splits)

    def _add_questions(self, key: str) -> None:
        """Add a row for each question that the design lists under this key, and spare rows of every type."""
        prefix, questions = LISTS[key].prefix, [dict(each) for each in self.initial[key]]
        questions += [{"type": name} for name in LISTS[key].spare_types()]
        if self.is_bound:
            sent = max((n + 1 for n in range(MOST_QUESTIONS) if f"{prefix}{n}_text" in self.data), default=0)
            types = [self.data.get(f"{prefix}{n}_type", DEFAULT_TYPE) for n in range(sent)]
            if not set(types) <= set(TYPES):
                raise BadRequest("There is no such type of question.")
            questions = [{"type": each} for each in types]
        for n, keys in enumerate(questions):
            self.types[row := f"{prefix}{n}"] = keys.get("type", DEFAULT_TYPE)
            shape = question_class(self.types[row])
            self.fields[f"{row}_text"] = Prose(label="Question", required=False)
            self.fields[f"{row}_name"] = forms.CharField(label="Column in the results", required=False)
            for own, label in shape.labels.items():
                self.fields[f"{row}_{own}"] = _field(own, shape.model_fields[own], label)
                self.initial[f"{row}_{own}"] = shape.model_fields[own].default
            self.initial.update({f"{row}_{own}": value for own, value in keys.items()})

    def _rows(self, key: str) -> list[str]:
        return [row for row in self.types if row.startswith(LISTS[key].prefix)]

    def _row(self, row: str) -> dict[str, str]:
        """Give the name of a question's field for each of its keys."""
        return {key: f"{row}_{key}" for key in ("text", "name", *question_class(self.types[row]).labels)}

    def carried(self) -> list[tuple[str, str]]:
        """Give the hidden inputs that carry the order of splits and systems, and the questions' types."""
        sent: Any = self.data
        return [
            (f"{key}_order", name)
            for key in ("splits", "systems")
            for name in (sent.getlist(f"{key}_order") if self.is_bound else self.initial.get(key, []))
        ] + [(f"{row}_type", name) for row, name in self.types.items() if name != DEFAULT_TYPE]

    def sections(self) -> list[Section]:
        questions = {LISTS[key].section: list(map(self._shown, self._rows(key))) for key in self.lists}
        sections = (
            Section(title, [self[key] for key in keys if key in self.fields], questions.get(title, []))
            for title, keys in self.of_task.sections.items()
        )
        return [section for section in sections if section.fields or section.questions]

    def _shown(self, row: str) -> QuestionRow:
        fields = [self[name] for name in self._row(row).values()]
        return QuestionRow(question_class(self.types[row]).title, fields)

    def design(self) -> Design | None:
        """Give the design that was sent, or None if there are errors, which are then beside their fields."""
        if not self.is_valid():
            return None
        given, known = self.cleaned_data, self.of_task.shape.model_fields
        keys = {key: given[key] for key in known if key in given and given[key] is not None}
        if "detect" in known and ("detect" in keys) == ("targets" in keys):
            self.add_error("targets", "Give this or a difference to detect, and leave the other empty.")
            return None
        if "batch" in keys and keys["batch"] == known["batch"].default:
            del keys["batch"]  # The default shrinks to fit a small study.
        for key in ("splits", "systems"):
            # Tables follow the order of the file, which ticks cannot express.
            earlier = [name for sent, name in self.carried() if sent == f"{key}_order" and name in keys[key]]
            keys[key] = list(dict.fromkeys(earlier + keys[key]))
        asked = {key: [row for row in self._rows(key) if given[f"{row}_text"]] for key in self.lists}
        keys |= {key: [self._question(row) for row in rows] for key, rows in asked.items()}
        try:
            keys |= {"task": self.task, "dataset": self.dataset.name}
            return self.in_its_language(self.of_task.shape.model_validate(keys))
        except ValidationError as error:
            for problem in error.errors():
                path, field = problem["loc"], key_at_fault(problem)
                if field in asked and len(path) > 1:
                    field = f"{asked[field][int(path[1])]}_{path[2] if len(path) > 2 else 'text'}"
                cause = on_page(explain(problem | {"loc": ()}, []))
                self.add_error(field if field in self.fields else None, cause)
        return None

    def _question(self, row: str) -> dict[str, Any]:
        keys = {key: self.cleaned_data[name] for key, name in self._row(row).items()}
        return question_class(self.types[row]).from_form(keys | {"type": self.types[row]})
