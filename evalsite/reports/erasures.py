"""What results must take from erasures."""

from typing import Any

from django.db.models import Count, Q, QuerySet

from evalsite.corpus.models import HUMAN, ErasedText
from evalsite.crowd.models import Member
from evalsite.crowd.subjects import models_of
from evalsite.storage.caches import heed_erasures
from evalsite.studies.models import Stimulus, Study
from evalsite.studies.tasks import task_of


def clear_outdated_caches() -> None:
    """Clear the kept results that an erasure has outdated, wherever that was made."""
    people = sum(kind.objects.filter(erased=True).count() for kind in models_of(Member))
    heed_erasures(people, ErasedText.objects.count())


def withdrawals_of(study: Study) -> dict[str, Any]:
    """Count what a study's results state of withdrawals, under one key, or give nothing if all is zero."""
    counts = study.workers.aggregate(
        workers=Count("pk", filter=Q(withdrew=True)), erased_workers=Count("pk", filter=Q(erased=True))
    )
    erased = Stimulus.objects.filter(target__study=study, role=Stimulus.Role.JUDGED, erased=True)
    counts["erased_stimuli"] = erased.count() if study.erasures else 0
    counts["dropped_stimuli"] = _dropped(study, erased) if study.erasures else 0
    since = study.dataset.erased_texts.filter(erased_at__gte=study.opened_at or study.created_at)
    counts["erased_references"] = since.filter(system=HUMAN, target__split__in=study.design["splits"]).count()
    return {"withdrawals": counts} if any(counts.values()) else {}


def _dropped(study: Study, erased: QuerySet[Stimulus]) -> int:
    """Count those that have lost their slots. A tie, which lacks a side, never had any."""
    whole = task_of(study.design).texts_in_all
    return sum(len(texts) == whole for texts in erased.filter(slots=None).values_list("texts", flat=True))
