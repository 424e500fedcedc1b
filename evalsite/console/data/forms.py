"""What an upload asks for. All that can be checked without reading a file is checked here."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat
from django.utils.datastructures import MultiValueDict

from evalsite.console.pages import Form, errors_shown
from evalsite.corpus.names import LONGEST, check_name, check_system_name
from evalsite.corpus.outputs import check_decoder
from evalsite.corpus.readers.registry import FORMATS
from evalsite.corpus.records import BOX_CONVENTIONS, PLACEHOLDERS
from evalsite.jobs.transfers import room

ON_THE_SERVER = "Use folders on the server instead"


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class UploadField(forms.FileField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=200, **options)

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and len(value.name.encode()) > 240:
            raise forms.ValidationError(f"{value.name} has too long a name. Rename it.")


class _Files(UploadField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        names = [file.name for file in data or []]
        for file in data or []:
            if not file.size:
                raise forms.ValidationError(f"{file.name} is empty.")
            if names.count(file.name) > 1:
                raise forms.ValidationError(f"Two of the files are called {file.name}.")
            super().clean(file)
        return list(data or [])


def encoding_field() -> forms.CharField:
    return forms.CharField(required=False, help_text="For a table that is not Unicode, such as cp1252.")


def _placeholders_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        required=False,
        choices=[("", "Ask if there are any"), *PLACEHOLDERS.items()],
        help_text="What cells such as NA or null stand for.",
    )


class UploadForm(Form):
    # Sent after the files. A request that is cut short still brings those before the cut.
    whole = forms.BooleanField(widget=forms.HiddenInput, initial=True, required=False)
    css_class = "stacked"

    @classmethod
    def with_kept_files(cls, answers: Mapping[str, Any], names: Mapping[str, Sequence[str]]) -> Self:
        """Bind answers to files that are on the server already, and were checked when they came."""
        files = {field: [UploadedFile(name=name, size=1) for name in names[field]] for field in names}
        return cls(dict(answers.items()) | {"whole": True}, MultiValueDict(files))

    def hide_files(self) -> None:
        """Check the answers, and then leave the fields for files off the page."""
        self.is_valid()
        for name in self._file_fields():
            del self.fields[name]
            for error in self.errors.pop(name, []):
                self.add_error(None, str(error))

    def answers(self) -> dict[str, Any]:
        """Give all that was entered but the files."""
        skipped = ["whole", *self._file_fields()]
        return {name: value for name, value in self.cleaned_data.items() if name not in skipped}

    def chosen_files(self) -> dict[str, list[Any]]:
        chosen = {name: self.cleaned_data[name] or [] for name in self._file_fields()}
        return {name: files if isinstance(files, list) else [files] for name, files in chosen.items()}

    def file_names(self) -> dict[str, list[str]]:
        return {name: [file.name for file in files] for name, files in self.chosen_files().items()}

    def _file_fields(self) -> list[str]:
        return [name for name, field in self.fields.items() if isinstance(field, UploadField)]

    def check_folder(self, folder: str, upload: str, *, on_hub: bool = False) -> None:
        """Check a field that names a path on the server, in place of the field `upload`."""
        given = self.cleaned_data
        if not given.get(folder):
            return
        path = given[folder] = os.path.expanduser(given[folder])  # noqa: PTH111
        is_there = os.path.isabs(path) and os.path.exists(path)  # noqa: PTH110, PTH117
        if given.get(upload):
            self.add_error(folder, "Give either this or files to upload, not both.")
        elif not is_there and not (on_hub and path.startswith("hf://")):
            self.add_error(folder, "The server has nothing there. Give the full path.")

    def opens_fold(self, field: forms.BoundField) -> bool:
        return bool(field.errors or field.value())

    def clean(self) -> dict[str, Any]:
        if not self.cleaned_data.get("whole"):
            raise forms.ValidationError(
                f"The upload did not arrive whole. The server has room for {filesizeformat(room())}."
            )
        return self.cleaned_data


class DatasetForm(UploadForm):
    main, folded = ("name", "data_files", "pictures"), {ON_THE_SERVER: ("folder", "pictures_folder")}
    fold_notes = {
        ON_THE_SERVER: "Quicker for big data, such as COCO's 13 GB of pictures. Nothing there is changed."
    }

    name = forms.CharField(
        max_length=LONGEST,
        help_text="Such as refcoco. The same data under the same name only adds pictures that were missing.",
    )
    data_files = _Files(
        label="Dataset files",
        required=False,
        help_text="A zip, or the files chosen together: RefCOCO's instances.json and refs(unc).p, gRefCOCO, "
        "ReferIt, MDETR, parquet, or your own table of boxes and expressions. "
        "A COCO instances file by itself gives objects for a game to describe.",
    )
    pictures = _Files(
        required=False,
        help_text="A zip, unless they are in the one above. Scores need no pictures; studies and games do.",
    )
    folder = forms.CharField(
        label="Dataset folder",
        required=False,
        help_text="The full path of the dataset's folder, zip or file. "
        "For parquet files on Hugging Face, hf://OWNER/REPO.",
    )
    pictures_folder = forms.CharField(required=False, help_text="Leave it empty to look in the usual places.")
    scheme = forms.CharField(
        label="Split scheme",
        required=False,
        max_length=LONGEST,
        help_text="google reads refs(google).p. Left empty, it is unc, else umd, else the only one.",
    )
    part = forms.CharField(
        label="Which dataset",
        required=False,
        help_text="For a zip that holds several, such as refcoco+ or instances_val2017.json.",
    )
    boxes = forms.ChoiceField(
        required=False,
        choices=[("", "As the file says"), *((key, f"{key}: {to}") for key, to in BOX_CONVENTIONS.items())],
        help_text="What a table's four numbers are, if it does not say.",
    )
    split = forms.CharField(
        required=False, max_length=LONGEST, help_text="For rows that name none, such as test."
    )
    format = forms.ChoiceField(
        required=False,
        choices=[("", "Choose from the content"), *((name, name) for name in FORMATS)],
    )
    text_column = forms.CharField(required=False, help_text="For a table in which several could be the text.")
    encoding = encoding_field()
    placeholders = _placeholders_field()
    replace = forms.BooleanField(
        label="Replace the dataset",
        required=False,
        help_text="Puts other data under a name that is taken, if nothing uses that dataset.",
    )

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        if "name" in given:
            with errors_shown(self, "name"):
                check_name("dataset", given["name"])
        if given.get("data_files") == [] and given.get("folder") == "":
            self.add_error("data_files", "Choose the dataset's files, or give a folder on the server below.")
        for upload, folder in (("data_files", "folder"), ("pictures", "pictures_folder")):
            self.check_folder(folder, upload, on_hub=folder == "folder")
        return given


class OutputsForm(UploadForm):
    main = ("system", "file")

    system = forms.CharField(
        label="System name",
        max_length=LONGEST,
        help_text="As it should appear in tables. Use a name again to add another split to that system.",
    )
    file = _Files(
        label="Outputs file",
        help_text="JSON, CSV, TSV, XLSX or JSON Lines, with ids and text. Several rows with one id are "
        "that target's set. Choose several files to join them.",
    )
    id_column = forms.CharField(required=False, help_text="Leave it empty for ref_id, ann_id or id.")
    text_column = forms.CharField(
        required=False, help_text="Leave it empty for sent, text, caption or the like."
    )
    system_column = forms.CharField(
        required=False, help_text="For a file of several systems. Each is named SYSTEM-VALUE."
    )
    encoding = encoding_field()
    placeholders = _placeholders_field()
    ids = forms.ChoiceField(
        label="Kind of id",
        required=False,
        choices=[("", "As the file says, or whichever fits"), ("ref", "ref_id"), ("ann", "ann_id")],
    )
    decoder = forms.CharField(
        required=False,
        help_text="Such as greedy, beam:width=5 or nucleus:q=0.3. Figures of diversity group systems by it.",
    )
    replace = forms.BooleanField(
        label="Replace different text",
        required=False,
        help_text="Replaces the whole of each split that the file touches. An opened study keeps its text.",
    )
    confirm = forms.BooleanField(
        label="These outputs are for this dataset",
        required=False,
        help_text="Tick it only if you are asked, and have checked that the ids are this dataset's.",
    )

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        if given.get("file") == []:
            self.add_error("file", "Choose the system's outputs.")
        if zips := [file.name for file in given.get("file", []) if file.name.lower().endswith(".zip")]:
            self.add_error("file", f"{zips[0]} is a zip. Unzip it, and choose the files of outputs in it.")
        for field, check in (("system", check_system_name), ("decoder", check_decoder)):
            if given.get(field):
                with errors_shown(self, field):
                    check(given[field])
        return given
