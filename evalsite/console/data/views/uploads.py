"""Uploads, each of which becomes a job. These views run beside the workers' own, so they compute nothing."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from evalsite.console.accounts.roles import researchers_only
from evalsite.console.data.forms import DatasetForm, OutputsForm
from evalsite.console.pages import sent_with
from evalsite.corpus.models import Dataset
from evalsite.corpus.readers.predictions import OutputOptions
from evalsite.corpus.records import ReadOptions
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit_plain
from evalsite.jobs.transfers import keep_upload, room


@researchers_only
def dataset(request: HttpRequest) -> HttpResponse:
    form = DatasetForm(*sent_with(request), initial={"name": request.GET.get("name")})
    if not form.is_valid():
        return render(request, "console/data/upload_dataset.html", {"form": form, "room": room()})
    given = form.cleaned_data
    asked = {key: given[key] for key in ("name", "folder", "pictures_folder", *ReadOptions._fields)}
    if given["data_files"] or given["pictures"]:
        asked["upload"] = keep_upload({field: given[field] for field in ("data_files", "pictures")})
    asked["next"] = reverse("datasets", query={"name": given["name"]})
    asked["back"] = reverse("upload-dataset", query={"name": given["name"]})
    job = submit_plain(Job.Kind.IMPORT_DATASET, f"Import the dataset {given['name']}", asked)
    return redirect("job", job.pk)


@researchers_only
def outputs(request: HttpRequest, key: int) -> HttpResponse:
    found = get_object_or_404(Dataset, pk=key)
    page = reverse("dataset", args=[key])
    if not found.targets.exists():
        return redirect(page)
    form = OutputsForm(*sent_with(request))
    if not form.is_valid():
        context = {"form": form, "dataset": found, "room": room()}
        return render(request, "console/data/upload_outputs.html", context)
    given = form.cleaned_data
    asked = {field: given[field] for field in ("system", "replace", "decoder", *OutputOptions._fields)}
    asked |= {"dataset": key, "upload": keep_upload({"file": given["file"]})}
    asked["files"] = [file.name for file in given["file"]]
    asked |= {"next": page, "back": request.path}
    job = submit_plain(Job.Kind.IMPORT_OUTPUTS, f"Import {given['system']} into {found}", asked)
    return redirect("job", job.pk)
