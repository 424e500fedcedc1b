"""Working out a look's decision, for `studies.looks` to store."""

from analysis.studies.looks import Decision, decide
from evalsite.reports.collect import collect
from evalsite.reports.snapshot import snapshot
from evalsite.studies.models import Study
from evalsite.studies.parts import judgments_for


def decision_on(study: Study, look: int) -> tuple[list[int], Decision] | None:
    """Give the trials that a look rests on, and its decision with the systems' names at opening."""
    with snapshot():
        study = Study.objects.get(pk=study.pk)
        if (judgments := judgments_for(study, look)) is None:
            return None
        record = collect(study, scored=False).record
    decision, opened_as = decide(record, look), {new: old for old, new in study.labels.items()}
    pairs = [pair | {s: opened_as.get(pair[s], pair[s]) for s in "ab"} for pair in decision.comparisons]
    return judgments, decision._replace(comparisons=pairs)
