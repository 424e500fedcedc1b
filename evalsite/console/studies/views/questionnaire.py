"""What workers said in a study's questionnaire. It holds free text, so analysts cannot open it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.studies.questionnaire import RULE, label_of
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.pages import found_or_404, paged
from evalsite.studies.models import Study
from evalsite.studies.questionnaire.replies import counts_of, texts_of
from evalsite.studies.tasks import task_of


@researchers_only
def page(request: HttpRequest, name: str) -> HttpResponse:
    study = found_or_404(name, Study)
    if study.state == Study.State.DRAFT or not task_of(study.design).has_questionnaire:
        raise Http404
    counts, boxes = counts_of(study), texts_of(study)
    tables = [
        (question["text"], [(label_of(each), each["workers"]) for each in question["counts"]])
        for question in counts["questions"]
        if question["counts"]
    ]
    texts = [{"box": box, "text": text} for box in boxes for text in box.texts]
    context = {"study": study, "asked": counts["workers"], "tables": tables, "rule": RULE}
    context |= {"has_boxes": bool(boxes), "page": paged(request, texts)}
    return render(request, "console/studies/questionnaire.html", context)
