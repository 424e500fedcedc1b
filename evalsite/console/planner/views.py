"""The planner's page, which answers as `refstudy plan` does."""

from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.drafts.planned import start_address
from evalsite.console.pages import errors_shown
from evalsite.console.planner.forms import PlanForm

if TYPE_CHECKING:
    from analysis.power.designs import Offer


@require_safe
def planner(request: HttpRequest) -> HttpResponse:
    from evalsite.console.planner.curve import curve_of
    from evalsite.reports.power import LABELS, answer

    form = PlanForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        # The pilot's pair of systems is the only setting that has no field of its own name.
        with errors_shown(form, "second" if "second" in form.fields else None):
            found = answer(given := form.given())
            form.show_defaults(found.assumed)
            labels = [LABELS[name] for name in found.sizes]
            context |= {"answer": found, "labels": labels, "curve": curve_of(found)}
            starts = {
                size.targets: start_address(found.assumed, size.targets) for size in found.sizes.values()
            }
            designs = [(each.title, _start(each, form.is_typical())) for each in found.designs]
            context |= {"designs": designs, "titles": [title for title, _ in designs]}
            context |= {"starts": starts, "currency": given["currency"]}
    return render(request, "console/planner/planner.html", context)


def _start(offer: "Offer", is_typical: bool) -> str:
    """Let the cheaper design size itself on its dataset, unless the user's assumptions would be lost."""
    is_cheaper = bool(offer.gives_up)
    targets = None if is_cheaper and is_typical else offer.size.targets
    return start_address(offer.assumed, targets, is_cheaper=is_cheaper)
