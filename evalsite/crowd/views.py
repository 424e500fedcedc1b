"""What the public pages and pictures of studies and games share."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from evalsite.crowd.languages.pages import render_page
from evalsite.crowd.languages.wording import Wording
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kind_of

View = Callable[..., HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'"


def public_page(view: View) -> View:
    """Open a view to anyone with the link, and let a crowd service frame it.

    The page is compressed. It follows from its address alone, so its length gives no secret away.
    """
    return login_not_required(require_safe(gzip_page(never_cache(xframe_options_exempt(view)))))


def public_picture(view: View) -> View:
    return login_not_required(
        require_safe(cache_control(private=True, max_age=24 * 3600, immutable=True)(view))
    )


def picture_response(content: bytes) -> HttpResponse:
    return HttpResponse(content, content_type="image/jpeg")


def unknown_link() -> HttpResponse:
    return HttpResponse(render_to_string("crowd/unknown_link.html"), status=404)


@public_page
def join_page(request: HttpRequest, key: str, model: type[Subject]) -> HttpResponse:
    """Show the page that a join link leads to."""
    if (subject := model.objects.exclude(state=model.State.DRAFT).filter(key=key).first()) is None:
        return unknown_link()
    template, context = kind_of(subject).page(subject)
    page = render_page(Wording(subject.design), template, context | {"key": key})
    return HttpResponse(page, headers={"Content-Security-Policy": POLICY})
