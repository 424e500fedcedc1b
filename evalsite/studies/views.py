"""The worker's page and its pictures."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from evalsite.studies.display import ready_content, unready_content
from evalsite.studies.models import Study, StudyTarget
from evalsite.studies.sitting import picture_file
from evalsite.studies.tasks import task_of

View = Callable[..., HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'"


def public_page(view: View) -> View:
    """Open to anyone with the link, and to be framed by a crowd service."""
    return login_not_required(require_safe(never_cache(xframe_options_exempt(view))))


def public_picture(view: View) -> View:
    return login_not_required(
        require_safe(cache_control(private=True, max_age=24 * 3600, immutable=True)(view))
    )


def picture_response(content: bytes) -> HttpResponse:
    return HttpResponse(content, content_type="image/jpeg")


def unknown_link() -> HttpResponse:
    return HttpResponse(render_to_string("studies/unknown_link.html"), status=404)


def study_context(study: Study) -> dict[str, Any]:
    """All that `worker.html` needs but a `key` to join with."""
    task = task_of(study.design)
    context = task.model_dump(include={"task", "title", "consent", "instructions"})
    context["batch"] = task.trials_per_assignment
    return context | {"has_questions": "rate" in task.steps, "simulated": study.simulated}


@public_page
def worker_page(request: HttpRequest, key: str) -> HttpResponse:
    study = Study.objects.exclude(state=Study.State.DRAFT).filter(key=key).first()
    if study is None:
        return unknown_link()
    page = render_to_string("studies/worker.html", study_context(study) | {"key": key})
    return HttpResponse(page, headers={"Content-Security-Policy": POLICY})


@public_picture
def picture(request: HttpRequest, key: str) -> HttpResponse:
    if (file := picture_file(key)) is None:
        raise Http404
    if (content := ready_content(file)) is None:
        content = unready_content(StudyTarget.objects.get(stimuli__trials__key=key).picture, file)
    return picture_response(content)
