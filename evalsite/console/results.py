"""A study's results as a page, and each table and figure as a file.

Every command loads the URLs, so pandas and SciPy are imported only once a page needs them.
"""

from mimetypes import guess_type

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header, urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evalsite.console.forms import RulesForm
from evalsite.studies.models import Study
from evalsite.studies.progress import progress_of


def _opened(name: str) -> Study:
    return get_object_or_404(Study.objects.exclude(state=Study.State.DRAFT), name=name)


@require_safe
@never_cache
def page(request: HttpRequest, name: str) -> HttpResponse:
    from analysis import figures, formats
    from evalsite.reports.results import report_of

    study = _opened(name)
    form = RulesForm(study.design, request.GET)
    context = {"study": study, "form": form}
    if not form.is_valid():
        return render(request, "console/report.html", context, status=400)
    report = report_of(study, **form.rules())
    if request.GET.get("format") == "json":
        return JsonResponse(report.summary)
    results, *tables = report.tables.values()
    shown = {"report": report, "results": results, "tables": tables, "progress": progress_of(study)}
    links = {
        "rules": urlencode(form.rules()),
        "table_formats": formats.FORMATS,
        "chart_formats": figures.FORMATS,
    }
    return render(request, "console/report.html", context | shown | links)


@require_safe
@never_cache
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    from analysis import figures, formats
    from evalsite.reports.results import report_of

    study = _opened(name)
    form = RulesForm(study.design, request.GET)
    if not form.is_valid():
        raise Http404
    report = report_of(study, **form.rules())
    if format in formats.FORMATS and part in report.tables:
        content = formats.render(report.tables[part], format)
    elif format in figures.FORMATS and part in report.charts:
        content = report.charts[part].render(format)
    else:
        raise Http404
    filename = f"{study.name}-{part}{'-sensitivity' if report.summary['sensitivity_check'] else ''}.{format}"
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(
        content, guess_type(f"file.{format}")[0] or "application/octet-stream", headers=headers
    )
