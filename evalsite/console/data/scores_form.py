"""What an upload of outside scores asks for."""

from django import forms

from evalsite.console.data.forms import UploadField, UploadForm, encoding_field
from evalsite.corpus.names import LONGEST
from evalsite.corpus.readers.scores import EMPTY_BOXES
from evalsite.corpus.records import LAYOUTS


class ScoresUploadForm(UploadForm):
    main = ("system", "file", "name")

    system = forms.CharField(
        max_length=LONGEST, help_text="Whose expressions were scored: a system, or human."
    )
    file = UploadField(
        label="Scores file",
        help_text="CSV, TSV, XLSX, JSON or JSON Lines, with ids and a number or a box in each row.",
    )
    name = forms.CharField(
        label="Score name",
        required=False,
        help_text="If empty, its column's header. Use the same for each system that is to be compared.",
    )
    score_column = forms.CharField(required=False, help_text="For a table with numbers in several columns.")
    boxes = forms.ChoiceField(
        required=False,
        choices=[("", "As the file says"), *((key, f"{key}: {words}") for key, words in LAYOUTS.items())],
        help_text="What a predicted box's four numbers are.",
    )
    empty = forms.ChoiceField(
        label="An empty box", required=False, choices=[("", "Ask if there are any"), *EMPTY_BOXES.items()]
    )
    id_column = forms.CharField(required=False, help_text="Leave it empty for ref_id, ann_id or id.")
    text_column = forms.CharField(required=False, help_text="Leave it empty for sent, text or the like.")
    ids = forms.ChoiceField(
        label="Kind of id",
        required=False,
        choices=[("", "As the file says, or whichever fits"), ("ref", "ref_id"), ("ann", "ann_id")],
    )
    encoding = encoding_field()
    replace = forms.BooleanField(
        label="Replace different scores", required=False, help_text="In each split that the file touches."
    )
    confirm = forms.BooleanField(
        label="The ids and boxes are right", required=False, help_text="Tick it only if you are asked."
    )
