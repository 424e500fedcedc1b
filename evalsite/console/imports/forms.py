"""The options of `import_judgments` as a form."""

from pathlib import Path
from typing import Any

from django import forms

from evalsite.console.data.forms import UploadField, UploadForm
from evalsite.corpus.names import LONGEST
from evalsite.judgments.records import Options

MOST_MEGABYTES = 20
"""A file's judgments are all held in memory, beside the site's own work."""


def _text(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False)


def _small(file: Any) -> None:
    if file.size > MOST_MEGABYTES * 2**20:
        raise forms.ValidationError(f"Over {MOST_MEGABYTES} MB, use the command refstudy import_judgments.")


class JudgmentsForm(UploadForm):
    main = ("name", "file", "item", "system", "worker", "ratings", "scales")
    renamed = {"label": "labels", "rating": "ratings", "scale": "scales"}

    name = forms.CharField(max_length=LONGEST, help_text="What to call these results.")
    file = UploadField(
        validators=[_small],
        help_text="MTurk batch results, or a table with a row for each judgment, such as CSV, XLSX or JSON.",
    )
    item = _text("Item column", "What systems are compared on. Of item1 and item2, leave off the number.")
    system = _text(
        "System column",
        "Whose output was judged. Leave it empty if there is one system. For a choice between system1 and "
        "system2, write system.",
    )
    worker = _text(
        "Worker column", "Found unaided if it has a usual name. Ids are replaced, and never stored."
    )
    ratings = _text(
        "Rating columns",
        "With commas between. They hold numbers, labels, or yes and no. For a choice, name the one "
        "column that says which system was chosen.",
    )
    scales = _text("Scale", "Such as 1-7, or fluency=1-7, errors=0-3. If empty, the range of the ratings.")
    labels = forms.CharField(
        label="Labels",
        required=False,
        widget=forms.Textarea(attrs={"rows": 4}),
        help_text="For ratings in words: one on each line with its number, such as Strongly agree=5. "
        "In a choice, 1 and 2 are the two systems, and 0 is a tie.",
    )
    chosen_by = forms.ChoiceField(
        label="Chosen by",
        required=False,
        choices=[("", "Not given"), ("side", "Side"), ("name", "The system's name")],
        help_text="Only if an answer such as A could be either.",
    )
    better = _text("Better ratings", "High, unless you write low, or errors=low for one rating.")
    split = _text("Split column", "Groups to report apart.")
    text = _text("Text column", "The output, of which only the length is kept. For text1 and text2, text.")
    one_system = forms.BooleanField(required=False, label="Pool all rows as one system")
    system_before = _text("Cut system names at the last", "With _, beam_3 and beam_4 are both beam.")
    true_boxes = _text("True boxes column", "In a batch: true boxes, written as the answers are.")
    box = _text("Box columns", "In a table of drawn boxes: four columns, with commas between.")
    boxes = forms.ChoiceField(
        label="Those four are",
        required=False,
        choices=[
            ("", "Not given"),
            ("xywh", "Left, top, width, height"),
            ("xyxy", "Left, top, right, bottom"),
            ("cxcywh", "Centre x, centre y, width, height"),
        ],
    )
    true_boxes_file = UploadField(
        required=False, validators=[_small], help_text="With the same item and box columns."
    )
    encoding = _text("Encoding", "For a text file that is not UTF-8, such as cp1252.")
    replace = forms.BooleanField(required=False, label="Replace an earlier import of this name")

    def options(self, true_boxes_file: Path | None) -> Options:
        given = self.cleaned_data
        texts = ("item", "system", "worker", "split", "system_before", "boxes", "true_boxes", "encoding")
        chosen: dict[str, Any] = {key: given[key] for key in texts} | {
            key: [part.strip() for part in given[key].split(",") if part.strip()]
            for key in ("ratings", "scales", "better", "box")
        }
        labels = [line for line in given["labels"].splitlines() if line.strip()]
        return Options(
            **chosen,
            text=given["text"],
            chosen_by=given["chosen_by"],
            labels=labels,
            one_system=given["one_system"],
            true_boxes_file=true_boxes_file,
        )
