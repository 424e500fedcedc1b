"""The worker's page and its pictures."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse

from evalsite.crowd.pictures import ready_content, unready_content
from evalsite.crowd.views import picture_response, public_picture
from evalsite.studies.assets import assets_of
from evalsite.studies.models import Study, StudyTarget
from evalsite.studies.queries import picture_file
from evalsite.studies.tasks import task_of


def study_context(study: Study) -> dict[str, Any]:
    """Give all that `worker.html` needs but a `key` to join with."""
    task = task_of(study.design)
    context = task.model_dump(include={"title", "consent", "instructions"}) | assets_of(task.task)
    return context | {"task": task, "batch": task.trials_per_assignment, "simulated": study.simulated}


@public_picture
def picture(request: HttpRequest, key: str) -> HttpResponse:
    if (file := picture_file(key)) is None:
        raise Http404
    if (content := ready_content(file)) is None:
        content = unready_content(StudyTarget.objects.get(stimuli__trials__key=key).picture, file)
    return picture_response(content)
