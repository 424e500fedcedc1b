"""What can be uploaded: each kind has a form, and turns its answers into the arguments of a job."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from django.urls import reverse

from evalsite.console.data.forms import DatasetForm, OutputsForm, UploadForm
from evalsite.console.data.scores_form import ScoresUploadForm
from evalsite.console.imports.forms import JudgmentsForm
from evalsite.console.replication.forms import ReplicaForm
from evalsite.jobs.models import Job


class UploadKind(NamedTuple):
    form: type[UploadForm]
    template: str
    noun: str
    """Follows "Import" on the button that stores it."""
    subject: str
    """How a job's title names the upload, with its arguments in braces."""
    arguments: Callable[[Any], dict[str, Any]]
    """Gives the job's arguments from a valid form."""
    destination: Callable[[Mapping[str, Any]], str]
    """Gives the page that shows what was stored, from the job's arguments."""
    private: bool = False
    """Its files hold workers' ids."""


def _outputs_arguments(form: OutputsForm) -> dict[str, Any]:
    return form.answers() | {"files": form.file_names()["file"]}


def _judgments_arguments(form: JudgmentsForm) -> dict[str, Any]:
    given = form.cleaned_data
    return {"name": given["name"], "replace": given["replace"], "options": asdict(form.options(None))}


KINDS: dict[str, UploadKind] = {
    Job.Kind.IMPORT_DATASET: UploadKind(
        DatasetForm,
        "console/data/upload_dataset.html",
        "dataset",
        "the dataset {name}",
        DatasetForm.answers,
        lambda asked: reverse("datasets", query={"name": asked["name"]}),
    ),
    Job.Kind.IMPORT_OUTPUTS: UploadKind(
        OutputsForm,
        "console/data/upload_outputs.html",
        "outputs",
        "the outputs of {system} for {dataset_name}",
        _outputs_arguments,
        lambda asked: reverse("dataset", args=[asked["dataset"]]),
    ),
    Job.Kind.IMPORT_SCORES: UploadKind(
        ScoresUploadForm,
        "console/data/upload_scores.html",
        "scores",
        "the scores of {system} for {dataset_name}",
        ScoresUploadForm.answers,
        lambda asked: reverse("scores", args=[asked["dataset"]], query={"system": asked["system"]}),
    ),
    Job.Kind.IMPORT_JUDGMENTS: UploadKind(
        JudgmentsForm,
        "console/imports/upload.html",
        "judgments",
        "the judgments {name}",
        _judgments_arguments,
        lambda asked: reverse("import-report", args=[asked["name"]]),
        private=True,
    ),
    Job.Kind.REPLICATE: UploadKind(
        ReplicaForm,
        "console/replication/upload.html",
        "and open",
        "the replication {name}",
        ReplicaForm.answers,
        lambda asked: reverse("overview", args=[asked["name"]]),
        private=True,
    ),
}
