"""The list of datasets, and what one of them holds."""

from collections import Counter
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from evalsite.console.data.views.downloads import fetchable, last_export, usable_export
from evalsite.console.pages import paged
from evalsite.corpus.columns import stored_columns
from evalsite.corpus.coverage import Coverage
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import Dataset, Expression, Picture, Reference, System, Target
from evalsite.inventory.listing import origin_of
from evalsite.jobs.models import Job


def _counts(rows: QuerySet[Any], by: str) -> Counter[Any]:
    return Counter(dict(rows.values_list(by).annotate(Count("pk")).order_by()))


def _summed_up(values: Counter[str]) -> dict[str, Any]:
    return {"targets": values.total(), "distinct": len(values), "commonest": values.most_common(4)}


def _imports_under_way() -> QuerySet[Job]:
    kinds = (Job.Kind.IMPORT_DATASET, Job.Kind.IMPORT_OUTPUTS, Job.Kind.FETCH_PICTURES)
    return Job.objects.filter(kind__in=kinds, ended_at=None).order_by("id")


@require_safe
def datasets(request: HttpRequest) -> HttpResponse:
    name = request.GET.get("name", "")
    if name.isprintable() and (named := Dataset.objects.filter(name=name).first()):
        return redirect("dataset", named.pk)
    page = paged(request, Dataset.objects.order_by("name"))
    listed = {"dataset__in": [each.pk for each in page]}
    pictures = Picture.objects.filter(**listed)
    counted = (
        pictures.exclude(file=""),
        pictures,
        Target.objects.filter(**listed),
        System.objects.filter(**listed),
    )
    columns = [_counts(each, "dataset") for each in counted]
    rows = [(each, *(f"{column[each.pk]:,}" for column in columns)) for each in page]
    return render(
        request, "console/data/datasets.html", {"page": page, "rows": rows, "jobs": _imports_under_way()}
    )


@require_safe
def dataset(request: HttpRequest, key: int) -> HttpResponse:
    found = get_object_or_404(Dataset, pk=key)
    counted = found.targets.values("split").annotate(
        pictures=Count("object__picture", distinct=True), targets=Count("pk")
    )
    references = _counts(Reference.objects.filter(target__dataset=found), "target__split")
    # An erasure can take a target's only reference.
    bare = _counts(found.targets.filter(pk__in=found.erased_texts.values("target"), references=None), "split")
    splits: list[dict[str, Any]] = sorted(
        (
            {**each, "references": references[each["split"]]}
            | {"human": Coverage(each["split"], each["targets"] - bare[each["split"]], each["targets"])}
            for each in counted
        ),
        key=lambda each: split_order(each["split"]),
    )
    page = paged(request, found.systems.order_by("name"))
    firsts = Expression.objects.filter(system__in=[each.pk for each in page], position=0)
    described = firsts.values_list("system", "target__split").annotate(Count("pk"))
    covered = Counter({(system, split): number for system, split, number in described})
    systems = [
        (
            system,
            [Coverage(each["split"], covered[system.pk, each["split"]], each["targets"]) for each in splits],
            origin_of(system),
        )
        for system in page
    ]
    pictures, held = found.pictures.count(), found.pictures.exclude(file="").count()
    context = {"dataset": found, "splits": splits, "systems": systems, "page": page}
    context |= {
        "further": [(name, _summed_up(Counter(own.values()))) for name, own in stored_columns(found).items()],
        "pictures": pictures,
        "missing": pictures - held,
        "fetchable": fetchable(found) if held < pictures else {},
        "export": usable_export(found),
        "last_export": last_export(found),
    }
    context["jobs"] = _imports_under_way().filter(arguments__dataset=key)
    return render(request, "console/data/dataset.html", context)
