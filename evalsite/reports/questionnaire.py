"""What a study's results take from its questionnaire: coarse counts, and no text."""

from dataclasses import replace
from typing import Any

from django.db.models import Count, Max

from evalsite.reports.collect import Collected
from evalsite.studies.models import QuestionnaireReply, Study
from evalsite.studies.questionnaire.replies import counts_of


def _has_counts(study: Study) -> bool:
    """Say whether counts are given. While people come, two reports would differ by one worker's answers."""
    return "questionnaire" in study.design and (study.simulated or study.state == Study.State.CLOSED)


def with_counts(study: Study, data: Collected) -> Collected:
    if not _has_counts(study):
        return data
    facts = data.record.study | {"questionnaire": counts_of(study)}
    return data._replace(record=replace(data.record, study=facts))


def state_of_replies(study: Study) -> dict[str, Any]:
    """Give what changes whenever the replies behind the counts do."""
    replies = QuestionnaireReply.objects.filter(worker__study=study)
    return {"replies": replies.aggregate(Count("pk"), Max("pk"))} if _has_counts(study) else {}
