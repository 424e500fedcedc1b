"""A dataset's pictures, for signed-in people."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from evalsite.corpus.models import Picture
from evalsite.errors import InputError
from evalsite.studies.display import display_copy


@require_safe
@cache_control(private=True, max_age=3600)
def picture(request: HttpRequest, key: int) -> HttpResponse:
    """As workers get it, since a browser would turn the original by its metadata, and miss the boxes."""
    try:
        content = display_copy(get_object_or_404(Picture.objects.exclude(file=""), pk=key))
    except InputError as error:
        raise Http404 from error
    return HttpResponse(content, content_type="image/jpeg")
