from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.planner.forms import PlanForm
from evalsite.reports.plan_settings import SettingError


@require_safe
def planner(request: HttpRequest) -> HttpResponse:
    from evalsite.console.planner.curve import curve_of
    from evalsite.reports.power import LABELS, answer

    form = PlanForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            found = answer(form.given())
        except SettingError as error:
            form.add_error("second" if error.name == "compare" else error.name, str(error))
        else:
            form.show_defaults(found.assumed)
            labels = [LABELS[name] for name in found.sizes]
            context |= {"answer": found, "labels": labels, "curve": curve_of(found)}
    return render(request, "console/planner/planner.html", context)
