"""The page that a crowd service sends its workers to."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from evalsite.studies.views import public_page


@public_page
def posting_page(request: HttpRequest, key: str) -> HttpResponse:
    return HttpResponse(render_to_string("studies/unknown_link.html"), status=404)
