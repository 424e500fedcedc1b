"""The options of `replicate` and of `report --beside` as forms."""

from typing import Any

from django import forms
from django.core.validators import FileExtensionValidator

from evalsite.console.data.forms import UploadField, UploadForm
from evalsite.console.pages import Form, errors_shown
from evalsite.corpus.names import LONGEST, check_link_name
from evalsite.studies.models import Study

ZIP = [FileExtensionValidator(["zip"], "Choose a zip file.")]
MOST_MEGABYTES = 50
"""An export that is compared is read in the web process."""


class ReplicaForm(UploadForm):
    main = ("name", "data_files", "pictures", "pictures_folder", "consent")
    renamed = {"images": "pictures_folder"}

    name = forms.CharField(max_length=LONGEST, help_text="What to call the new study.")
    data_files = UploadField(label="Export", validators=ZIP, help_text="The other lab's export, as a zip.")
    pictures = UploadField(
        required=False, validators=ZIP, help_text="A zip, unless a dataset here has the very same files."
    )
    pictures_folder = forms.CharField(
        required=False, help_text="In place of a zip: the full path of a folder on the server."
    )
    consent = forms.CharField(
        label="Your consent text",
        required=False,
        widget=forms.Textarea(attrs={"rows": 5}),
        help_text="Left empty, it is the first lab's. Your own is recorded as a difference.",
    )

    def clean_consent(self) -> str:
        return str(self.cleaned_data["consent"]).replace("\r\n", "\n")

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        if "name" in given:
            with errors_shown(self, "name"):
                check_link_name("study", given["name"])
        self.check_folder("pictures_folder", "pictures")
        return given


class BesideForm(Form):
    """Chooses two studies here."""

    first = forms.ChoiceField(label="Study")
    second = forms.ChoiceField(label="Beside")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        names = list(Study.with_reports().order_by("name").values_list("name", flat=True))
        for field in self.fields.keys() & {"first", "second"}:
            self.offer(field, names, "Choose a study")


class BesideExportForm(BesideForm):
    """Chooses a study here, and uploads an export that is read and not kept."""

    first = None  # type: ignore[assignment]
    export = UploadField(validators=ZIP, help_text="The other lab's export, as a zip. It is not kept.")
    download = forms.BooleanField(required=False, label="Download the tables and the figure as a zip")
    field_order = ("export", "second")

    def clean_export(self) -> Any:
        if (file := self.cleaned_data["export"]).size > MOST_MEGABYTES * 2**20:
            raise forms.ValidationError(
                f"Over {MOST_MEGABYTES} MB, use the command refstudy report --beside."
            )
        return file
