"""Smaller scripts and styles for workers on slow connections."""

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware


class CompressStatic(GZipMiddleware):
    """Static files alone. They hold no secret that their compressed length could give away."""

    max_random_bytes = 0

    def process_request(self, request: HttpRequest) -> None:
        # Compressing marks an ETag as weak, and WhiteNoise would not know its own again.
        if request.path.startswith(settings.STATIC_URL) and (tag := request.META.get("HTTP_IF_NONE_MATCH")):
            request.META["HTTP_IF_NONE_MATCH"] = tag.removeprefix("W/")

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_whole_file = request.method == "GET" and response.status_code == 200
        if is_whole_file and request.path.startswith(settings.STATIC_URL):
            return super().process_response(request, response)
        return response
