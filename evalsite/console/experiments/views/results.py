"""What an experiment made, as pages and files. Its last job has written them, so nothing is drawn here."""

from io import BytesIO
from mimetypes import guess_type
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from evalsite.console.pages import attachment, errors_flashed
from evalsite.console.results.responses import report_page
from evalsite.experiments.folder import folder_contents, kept_results, stored_results
from evalsite.experiments.kept import Kept
from evalsite.experiments.models import Experiment


def _not_made(request: HttpRequest, experiment: Experiment, tab: str) -> HttpResponse:
    if request.GET.get("format") == "json":
        raise Http404
    return render(request, "console/experiments/not_made.html", {"experiment": experiment, "tab": tab})


@require_safe
def page(request: HttpRequest, key: int) -> HttpResponse:
    from evalsite.console.results.layout import MOST_ROWS

    experiment = get_object_or_404(Experiment, pk=key)
    if (kept := kept_results(experiment)) is None or (report := kept.report()) is None:
        return _not_made(request, experiment, "Results")
    outputs = []
    for name, made in report.summary["outputs"].items():
        charts = [report.charts[each] for each in made["figures"]]
        # Only an output's main part is open: its first figure, or else its first table.
        tables = [
            (report.tables[each], not place and not charts) for place, each in enumerate(made["tables"])
        ]
        outputs.append((name, tables, charts))
    # The shared parts put `study.name` in the address of a file.
    files = {"study": {"name": key}, "file_route": "experiment-results-file", "query": f"of={kept.key}"}
    context = {"experiment": experiment, "outputs": outputs, "most_rows": MOST_ROWS}
    return report_page(request, report, "console/experiments/results.html", context | files)


@require_safe
def file(request: HttpRequest, key: int, part: str, format: str) -> HttpResponse:
    return _kept_file(request, key, f"{part}.{format}", ("tables/", "figures/"))


@require_safe
def write_up(request: HttpRequest, key: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=key)
    if (report := stored_results(experiment)) is None:
        return _not_made(request, experiment, "Write-up")
    context = {"experiment": experiment, "document": report.write_up, "all_open": True}
    return render(request, "console/experiments/write_up.html", context)


@require_safe
def write_up_file(request: HttpRequest, key: int, format: str) -> HttpResponse:
    return _kept_file(request, key, f"write-up.{format}", ("",))


def _kept_file(request: HttpRequest, key: int, name: str, folders: tuple[str, ...]) -> HttpResponse:
    """Give a file of the present results, or of those that the page shows, which needs no planning."""
    experiment, shown = get_object_or_404(Experiment, pk=key), request.GET.get("of", "")
    kept = Kept(shown) if shown.startswith(experiment.cache_prefix) else kept_results(experiment)
    if kept and (found := kept.files([folder + name for folder in folders])):
        kind = guess_type(name)[0] or "application/octet-stream"
        return attachment(next(iter(found.values())), f"{experiment.name}-{name}", kind)
    raise Http404


@require_safe
def source(request: HttpRequest, key: int) -> HttpResponse:
    context = {"experiment": get_object_or_404(Experiment, pk=key)}
    return render(request, "console/experiments/file.html", context)


@require_safe
def source_file(request: HttpRequest, key: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=key)
    return attachment(experiment.text, f"{experiment.name}.toml", "application/toml; charset=utf-8")


@require_safe
def folder(request: HttpRequest, key: int) -> HttpResponse:
    """Give the folder that `experiment run --out` writes, as a zip."""
    experiment = get_object_or_404(Experiment, pk=key)
    with errors_flashed(request):
        contents, packed = folder_contents(experiment), BytesIO()
        with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name in sorted(contents):
                archive.writestr(name, contents[name])
        return attachment(packed.getvalue(), f"{experiment.name}.zip", "application/zip")
    return redirect("experiment", key)
