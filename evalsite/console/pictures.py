"""A dataset's pictures, for signed-in people."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from evalsite.corpus.models import Picture
from evalsite.corpus.screen_copies import copies_of, read_or_make
from evalsite.errors import InputError


@require_safe
@cache_control(private=True, max_age=3600)
def picture(request: HttpRequest, key: int) -> HttpResponse:
    """Gives the workers' copy, since a browser would turn the original by its metadata, and miss the boxes.

    One that no job has made yet is made here, as the console has processes of its own.
    """
    found = get_object_or_404(Picture.objects.exclude(file=""), pk=key)
    try:
        content = read_or_make(copies_of([found.pk])[found.pk])
    except InputError as error:
        raise Http404 from error
    return HttpResponse(content, content_type="image/jpeg")
