"""A figure of examples for a paper: its preview and its files."""

from mimetypes import guess_type
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from evalsite.console.data.gap_forms import FigureForm
from evalsite.console.data.views.gaps import scoring_offered
from evalsite.console.pages import attachment
from evalsite.console.results.responses import zip_of
from evalsite.corpus.models import Dataset

if TYPE_CHECKING:
    from analysis.examples import ExampleFigure


def _asked(request: HttpRequest, key: int) -> dict[str, Any]:
    """Give the page's context, which has the `figure` if the address asks for one that can be made."""
    from evalsite.reports.examples.figure import make_examples

    dataset = get_object_or_404(Dataset, pk=key)
    form = FigureForm(request.GET, dataset)
    context: dict[str, Any] = {"dataset": dataset, "form": form}
    if form.is_valid():
        with scoring_offered(dataset, form, context):
            context["figure"] = make_examples(dataset, form.systems(), form.choice(), waits=False)
    return context


@require_safe
def page(request: HttpRequest, key: int) -> HttpResponse:
    from analysis.examples import FORMATS

    context = _asked(request, key)
    context["formats"] = [*FORMATS, "zip"]
    return render(
        request, "console/data/examples.html", context, status=400 if context["form"].errors else 200
    )


@require_safe
def file(request: HttpRequest, key: int, format: str) -> HttpResponse:
    """Give one file, or all in a zip. A link from a page whose figure has changed since is refused."""
    from analysis.examples import FORMATS

    figure: ExampleFigure | None = _asked(request, key).get("figure")
    if figure is None or format not in (*FORMATS, "zip"):
        raise Http404
    if request.GET.get("snapshot", figure.digest) != figure.digest:
        back = request.GET.copy()
        del back["snapshot"]
        context = {"back": f"{reverse('examples', args=[key])}?{back.urlencode()}"}
        return render(request, "console/results/outdated.html", context, status=410)
    content = zip_of(figure.write) if format == "zip" else figure.render(format)
    name = f"{figure.chart.name}.{format}"
    return attachment(content, name, guess_type(name)[0] or "application/octet-stream")
