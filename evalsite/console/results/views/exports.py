"""The export folder as a zip, and its data files one by one. Both follow the frozen rule."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from evalsite.console.pages import errors_flashed
from evalsite.console.results.subjects import of_one_moment, opened_named, results_of, rules_in
from evalsite.console.results.views.report import download


@require_safe
@of_one_moment
def folder(request: HttpRequest, name: str) -> HttpResponse:
    from analysis.scores.registry import switched_on
    from evalsite.reports.downloads import export_zip

    subject = opened_named(name)
    results = results_of(request, subject, **rules_in(request, subject))
    with errors_flashed(request):
        content = export_zip(subject, results, switched_on(dict.fromkeys(request.GET, True)))
        return download(content, results.report, name, "zip", frozen=True)
    return redirect(subject.report_address)


@require_safe
@of_one_moment
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    from evalsite.reports.kinds import reporter_of

    subject = opened_named(name)
    if f"{part}.{format}" not in (reporter := reporter_of(subject)).files:
        raise Http404
    results = results_of(request, subject, **rules_in(request, subject))
    content = reporter.file(results.data, None if results.rules else results.report, f"{part}.{format}")
    return download(content, results.report, f"{name}-{part}", format, frozen=True)
